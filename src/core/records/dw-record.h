/* Whatever a store's encoding, readers and observers see it as records of JSON. */
#pragma once

#include "model/dw-event.h"
#include "json/dw-json.h"

G_BEGIN_DECLS

/* A larger record is skipped and reported. */
#define DW_RECORD_MAX_SIZE ((gsize) 512 * 1024 * 1024)

/* Valid until its stream moves on. */
typedef struct
{
  const char *stream; /* Interned: the name of a layout or a table, or one the reader chose. */
  const char *path;   /* Absolute. */
  DwPlace place;
  const char *text; /* The JSON text, with no newline or NUL after it. */
  gsize length;
  const DwJson *json; /* NULL for a bad record. */
} DwRecord;

/* Sees what a reader reads, in the same pass. Any function may be NULL. */
typedef struct
{
  void (*record) (gpointer data, const DwRecord *record);

  /* A last line with no newline is still being written, and is never reported. */
  void (*bad_record) (gpointer data, const DwRecord *record, const GError *error);

  /* A source could not be opened, or not read to its end. */
  void (*bad_source) (gpointer data, const char *stream, const char *path, const GError *error);

  gpointer data;
} DwObserver;

G_END_DECLS
