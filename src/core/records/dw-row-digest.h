/* A hash of all that one session has in a database. It tells of an edit that changed no revision.
 */
#pragma once

#include "records/dw-store.h"

G_BEGIN_DECLS

typedef struct DwRowDigester DwRowDigester;

/* Covers those of @tables whose condition names the session. */
DwRowDigester *dw_row_digester_new (DwStore *store, const char *path, const DwTableSpec *tables);
void dw_row_digester_free (DwRowDigester *self);

/* 0 if the rows cannot be read just now. */
gint64 dw_row_digester_get (DwRowDigester *self, const char *member);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwRowDigester, dw_row_digester_free)

G_END_DECLS
