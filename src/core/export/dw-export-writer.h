/* What each format implements. Everything that a writer gets is already redacted. */
#pragma once

#include "export/dw-call-view.h"

G_BEGIN_DECLS

typedef struct
{
  JsonObject *json; /* As `driftwood list --json` has it. */
  const char *title;
  GPtrArray *facts; /* Translated names, each followed by its value. */
} DwExportHead;

typedef struct
{
  const DwEvent *event;
  const DwCallView *call; /* For a tool or a command, in a format for people; else NULL. */
  gboolean is_first;
  gboolean is_yours;
  const char *speaker; /* Who speaks and when, if the event starts a turn; else NULL. */
  const char *time;
  GBytes *image; /* NULL unless the store holds an image in a format that browsers show. */
} DwExportItem;

typedef struct
{
  const char *name;
  gboolean is_for_people; /* It gets text without terminal codes. */
  gboolean has_images;
  void (*begin) (GString *out, const DwExportHead *head);
  void (*add) (GString *out, const DwExportItem *item);
  const char *end;
} DwExportWriter;

extern const DwExportWriter dw_markdown_writer;
extern const DwExportWriter dw_html_writer;

G_END_DECLS
