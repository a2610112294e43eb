/* Shared by dw-row-model.c (opening and loading) and dw-row-model-heights.c. */
#pragma once

#include "index/dw-transcript.h"
#include "transcript/dw-row-model.h"

G_BEGIN_DECLS

/* Only the transcript lane touches @transcript. Its jobs run in order, and the last frees this. */
typedef struct
{
  char *agent;
  char *id;
  DwTranscript *transcript;
  DwService *service; /* The one that opened @transcript. */
} Source;

typedef struct
{
  DwEventId event;
  DwQuery *query;
  DwField field;
  guint nth;
} Reveal;

struct _DwRowModel
{
  GObject parent_instance;
  DwJobRunner *runner;
  Source *source;
  GCancellable *cancellable;
  DwSession *session;
  DwFoldState *folds;
  GHashTable *entries; /* DwEntry by event. */
  GArray *heights;     /* A float for each event; 0 until it has been loaded. */
  guint revision;

  DwEventId first_wanted;
  DwEventId last_wanted;
  Reveal reveal;
  guint reveal_serial;
  DwEventId unfolded; /* What the last match unfolded, which the next one folds again. */
  DwEventDisplay unfolded_choices;
  gboolean is_opening;
  gboolean must_reopen;
  gboolean is_loading;
  gboolean is_stale; /* The source can load nothing until it has been opened again. */
};

#define HEIGHT(self, event) g_array_index ((self)->heights, float, event)

G_END_DECLS
