/* The repairs that the user has applied to an agent, kept in repairs/KEY.json in the data folder.
 */
#pragma once

#include "json/dw-mapping.h"

G_BEGIN_DECLS

/* A folder to which a store has moved. */
typedef struct
{
  char *path; /* Absolute. */

  /* The first folders of the layouts' globs, such as "projects", whose place it takes. Empty if it
   * takes that of a root. */
  char *replaces;
} DwNewRoot;

/* An array of DwNewRoot that frees them. */
GPtrArray *dw_new_roots_new (void);

/* Adds one, unless it is there. */
void dw_new_roots_add (GPtrArray *self, const char *path, const char *replaces);

JsonObject *dw_new_root_to_json (const DwNewRoot *self);

/* The folder that the layouts' globs then start from. */
char *dw_new_root_dup_base (const DwNewRoot *self);

typedef struct
{
  GPtrArray *mappings; /* DwMapping, in the order in which they apply. */
  GPtrArray *roots;    /* DwNewRoot. */
} DwRepairs;

DwRepairs *dw_repairs_new (void);
DwRepairs *dw_repairs_copy (const DwRepairs *self);
void dw_repairs_free (DwRepairs *self);

gboolean dw_repairs_is_empty (const DwRepairs *self);

/* A file that does not exist has none. */
DwRepairs *dw_repairs_load (const char *data_folder, const char *agent, GError **error);

/* Saving none removes the file. */
gboolean dw_repairs_save (const DwRepairs *self, const char *data_folder, const char *agent,
                          GError **error);

JsonObject *dw_repairs_to_json (const DwRepairs *self);

/* Changes whenever the mappings do. */
guint64 dw_repairs_hash (const DwRepairs *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwRepairs, dw_repairs_free)

G_END_DECLS
