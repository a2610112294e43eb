/* The sessions of one agent that a check can sample, with a way to each one's fingerprint. */
#pragma once

#include "check/loss/dw-loss-meter.h"
#include "fingerprint/dw-sample.h"
#include "index/dw-catalog.h"

G_BEGIN_DECLS

/* In the index, or a unit that is read when asked for, or else a plain file of lines. */
typedef struct
{
  gint64 row;
  DwUnit *unit;
  GError *error;      /* Why a container could not be listed. */
  const char *stream; /* Interned. */
  DwFormat format;
  gboolean is_member; /* Of a container, so that its time is not its file's. */
  char *path;
  char *session_id; /* Of a unit, these two are known once it has been read. */
  char *writer_version;
  gint64 changed_at;
  gboolean has_unread; /* See DwIndexedUnit. */
} DwInventoryEntry;

typedef struct
{
  const DwAgent *agent;
  const DwHome *home;
  const DwJson *rules;
  DwIndex *index;
  GCancellable *cancellable;
  DwLossMeter *meter;
  GPtrArray *entries; /* DwInventoryEntry, newest first. */
} DwInventory;

/* What the index holds of this computer's sessions; or, where the config has its own "roots",
 * "glob" or "db_roots" for the check, what those find. */
DwInventory *dw_inventory_new (DwIndex *index, const DwAgent *agent, GCancellable *cancellable,
                               GError **error);

/* With no index, and no entries yet. */
DwInventory *dw_inventory_new_empty (const DwAgent *agent, const DwHome *home);
void dw_inventory_free (DwInventory *self);

void dw_inventory_add_home (DwInventory *self, const DwHome *home);

/* A file of JSON lines anywhere. A NULL @stream means the agent's first. */
gboolean dw_inventory_add_lines (DwInventory *self, const char *path, const char *stream,
                                 GError **error);

/* Adds an entry for each session below @root, wherever that is. */
void dw_inventory_add_root (DwInventory *self, const char *root);

/* Whether the "exclude_globs" fit a path or one of its names. @path is relative to @root. */
gboolean dw_inventory_excludes (const DwInventory *self, const char *root, const char *path);

/* NULL if it cannot be read just now. */
DwFingerprint *dw_inventory_load (DwInventory *self, DwInventoryEntry *entry);

/* If a change may have cost the session something, reads it again to see, and replaces
 * @fingerprint with one that says what. */
void dw_inventory_measure_loss (DwInventory *self, DwInventoryEntry *entry,
                                DwFingerprint **fingerprint);

/* Reads the entry's records again. */
gboolean dw_inventory_replay (DwInventory *self, DwInventoryEntry *entry,
                              const DwObserver *observer);

/* Valid while @entry is. */
DwOrigin dw_inventory_entry_get_origin (const DwInventoryEntry *entry);

/* When its file last changed. */
gint64 dw_inventory_entry_get_file_time (const DwInventoryEntry *entry);

/* agent-watch/dw-inventory-overrides.c implements these two. */

/* Replaces the entries with those that the user's own settings find. */
void dw_inventory_apply_overrides (DwInventory *self);

/* The folders that the config has the check look in; NULL if it leaves that to the agent. */
GStrv dw_inventory_dup_own_roots (const DwInventory *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwInventory, dw_inventory_free)

G_END_DECLS
