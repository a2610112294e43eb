/* Keeps and restores one made-up session of Claude Code, without the index. */
#pragma once

#include "library/dw-archive.h"
#include "pass/dw-memory-session.h"
#include "support/dw-test.h"

G_BEGIN_DECLS

#define ID "11111111-2222-4333-8444-555555555555"
#define FOLDER ".claude/projects/-work/"
#define TRANSCRIPT FOLDER ID ".jsonl"
#define OUTPUT FOLDER ID "/tool-results/long.txt"
#define COPIES ".local/share/driftwood/copies.db"

/* Set while a case from dw_copy_test_add() runs. */
extern DwContext *dw_copy_test_context;

void dw_copy_test_add (const char *path, GTestFunc func);

void dw_copy_test_add_prompts (GString *text, guint first, guint count, guint padding);
char *dw_copy_test_dup_prompts (guint first, guint count, guint padding);
gint64 dw_copy_test_get_size (const char *relative);
GPtrArray *dw_copy_test_load (const char *agent);
gboolean dw_copy_test_keep_loaded (const DwMemorySession *loaded, gboolean is_thorough,
                                   GError **error);
void dw_copy_test_keep (const char *agent);
DwSession *dw_copy_test_new_session (void);
GPtrArray *dw_copy_test_list_versions (const DwSession *session);
guint dw_copy_test_count_versions (void);

/* The fullest version. Gives the number of files written, or -1. */
int dw_copy_test_restore (const DwSession *session, const char *folder, GError **error);

/* What a restore gives for a file below ".claude". */
char *dw_copy_test_dup_kept (const char *relative);

void dw_copy_test_assert_kept (const char *relative, const char *expected);
gint64 dw_copy_test_query (const char *sql);
gboolean dw_copy_test_forget (GError **error);

G_END_DECLS
