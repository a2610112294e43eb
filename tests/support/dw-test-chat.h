/* Writes a session in Pi's format into the test's home, a record at a time, as an agent would. */
#pragma once

#include "support/dw-test.h"

G_BEGIN_DECLS

/* An 8 by 8 PNG. */
#define DW_TEST_PNG                                                                                \
  "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR42mMwbXmCFTEMLQkALGBnQRtw85EAAAAASUVORK" \
  "5CYII="

typedef struct
{
  char *path; /* Relative to the home. */
  guint n_entries;
  guint parent; /* The next entry follows this one; set it back to rewind. */
} DwTestChat;

DwTestChat *dw_test_chat_new (const char *id, const char *cwd);
void dw_test_chat_free (DwTestChat *self);

/* @members is JSON text: all of an entry but its braces, ids and time. */
void dw_test_chat_add (DwTestChat *self, const char *members);

void dw_test_chat_ask (DwTestChat *self, const char *text);
void dw_test_chat_reply (DwTestChat *self, const char *text);
void dw_test_chat_think (DwTestChat *self, const char *text);
void dw_test_chat_attach (DwTestChat *self, const char *media_type, const char *base64);

/* @arguments is JSON text. With no @output, the call waits for dw_test_chat_answer(). */
void dw_test_chat_call (DwTestChat *self, const char *tool, const char *arguments,
                        const char *output);
void dw_test_chat_answer (DwTestChat *self, const char *output, gboolean is_error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwTestChat, dw_test_chat_free)

G_END_DECLS
