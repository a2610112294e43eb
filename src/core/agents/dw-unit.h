/* A unit is what a reader reads in one go: the sources of one session, or a file of labels. */
#pragma once

#include "agents/dw-agent.h"
#include "records/dw-store.h"

G_BEGIN_DECLS

typedef struct
{
  const DwLayout *layout;
  char *path;    /* Relative to the root. */
  DwStamp stamp; /* For a database, this covers its write-ahead log too. */
} DwFile;

/* Reference counted, and immutable once discovery has returned it. */
typedef struct
{
  const DwAgent *agent;
  char *root;
  char *machine;
  char *key;        /* Unique below the root, together with @member. */
  GPtrArray *files; /* DwFile, by layout and then by path; sidecars come last. */
  char *member;     /* Which session of a container, else NULL. */
  char *revision;   /* Changes whenever that member does. */
  GBytes *content;  /* That member's part of the container, if listing extracted it. */
  gint64 changed_at;
  DwStore *store;
  gint64 kept_version;      /* Which kept copy the store is; 0 for the agent's own folder. */
  gboolean has_only_events; /* Its file is from dw_memory_session_pack(). */
  GPtrArray *fragments;     /* For a joined unit, the DwUnit that it is read from; else NULL. */
} DwUnit;

/* Takes @store; NULL means the agent's own folder. */
DwUnit *dw_unit_new (const DwAgent *agent, const char *root, const char *machine, const char *key,
                     DwStore *store);
DwUnit *dw_unit_new_member (const DwUnit *container, const char *member, const char *revision,
                            gint64 changed_at);

/* One session from several units that each have turns of their own, oldest first. The result lies
 * where the last of them does. */
DwUnit *dw_unit_new_joined (GPtrArray *fragments);
DwUnit *dw_unit_ref (DwUnit *self);
void dw_unit_unref (DwUnit *self);

/* FALSE if the file is absent or fits no layout. */
gboolean dw_unit_add_file (DwUnit *self, const char *path);
gboolean dw_unit_add_matched_file (DwUnit *self, const char *path, const DwLayout *layout);

/* The current stamp of any path below the root. FALSE if it is absent. */
gboolean dw_unit_stamp (const DwUnit *self, const char *path, DwFormat format, DwStamp *stamp);

/* The first file, whose layout gives the unit its role and priority. */
const DwFile *dw_unit_get_main (const DwUnit *self);

/* The first file of the layout with this name, or NULL. */
const DwFile *dw_unit_find_file (const DwUnit *self, const char *layout);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwUnit, dw_unit_unref)

G_END_DECLS
