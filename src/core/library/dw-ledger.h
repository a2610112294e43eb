/* The ledger, usage.db: what each session has used, with none of its text. It outlives the session.
 */
#pragma once

#include "config/dw-config.h"
#include "model/dw-session.h"

G_BEGIN_DECLS

typedef struct DwLedger DwLedger;

typedef struct
{
  gint64 row;         /* Above 0, and never used twice. 0 until it is saved. */
  DwSession *session; /* As dw_session_pack_facts() has it. */
  char *root;
  gint64 origin;   /* Tells the session if its id changes; 0 if nothing does. */
  GArray *current; /* DwUsage: the responses that the session had when it was last read. */
  GArray *dropped; /* Those that it had only before that. */
} DwLedgerEntry;

DwLedgerEntry *dw_ledger_entry_new (const char *agent);
void dw_ledger_entry_free (DwLedgerEntry *self);

char *dw_ledger_dup_path (const DwConfig *config);

/* The file is made by the first save. All changes are one transaction, up to dw_ledger_commit(). */
DwLedger *dw_ledger_open (const DwConfig *config, GError **error);
gboolean dw_ledger_commit (DwLedger *self, GError **error);
void dw_ledger_free (DwLedger *self);

/* After a failure these do nothing, and dw_ledger_commit() reports it. */

/* The ids of all entries, or of those with @origin if that is not 0. */
GPtrArray *dw_ledger_list_ids (DwLedger *self, gint64 origin);

/* The DwLedgerEntry of each agent that has a session @id. */
GPtrArray *dw_ledger_load (DwLedger *self, const char *id);

/* Writes nothing if the entry is stored as it is. */
void dw_ledger_save (DwLedger *self, DwLedgerEntry *entry);
void dw_ledger_remove (DwLedger *self, const char *agent, const char *id);
gboolean dw_ledger_has_failed (DwLedger *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwLedger, dw_ledger_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwLedgerEntry, dw_ledger_entry_free)

G_END_DECLS
