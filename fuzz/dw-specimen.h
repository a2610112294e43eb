/* A fixture in a home of its own, whose pieces can be replaced one at a time. */
#pragma once

#include "agents/dw-context.h"

G_BEGIN_DECLS

/* A file, or one cell of a database. */
typedef struct
{
  char *name; /* The path in the home; for a cell, followed by ":TABLE:COLUMN:ROWID". */
  char *path;
  char *update; /* For a cell, the statement that sets it. */
  gboolean is_text_cell;
  GBytes *original;
} DwSpecimenPiece;

typedef struct
{
  const DwAgent *agent;
  DwHome *home;
  GPtrArray *pieces; /* DwSpecimenPiece. */
} DwSpecimen;

/* @name is "AGENT/CASE" below @fixtures. @context must outlive the result. */
DwSpecimen *dw_specimen_new (DwContext *context, const char *fixtures, const char *name,
                             const char *home);
void dw_specimen_free (DwSpecimen *self);

/* A file always gets the same modification time. */
void dw_piece_replace (const DwSpecimenPiece *self, const guint8 *data, gsize size);
void dw_piece_restore (const DwSpecimenPiece *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSpecimen, dw_specimen_free)

G_END_DECLS
