/* A web server on loopback that answers as it is told, well or badly. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct DwTestServer DwTestServer;

/* Any path that has no answer gets a 404. */
DwTestServer *dw_test_server_new (void);
void dw_test_server_free (DwTestServer *self);

/* Valid as long as the server. The second is an address that refuses connections. */
const char *dw_test_server_url (DwTestServer *self, const char *path);
const char *dw_test_server_refusing_url (DwTestServer *self);

/* @headers is empty or whole lines. A later answer for a path replaces the earlier. */
void dw_test_server_answer (DwTestServer *self, const char *path, int status, const char *headers,
                            const char *body);

typedef enum
{
  DW_TEST_THEN_CLOSE,
  DW_TEST_THEN_STALL,
  DW_TEST_THEN_FLOOD,
} DwTestEnding;

/* Sends exactly @bytes, which need not be HTTP. */
void dw_test_server_misbehave (DwTestServer *self, const char *path, const char *bytes,
                               DwTestEnding ending);

/* Sends @refusal to any request whose head lacks @text. Neither is copied. */
void dw_test_server_demand (DwTestServer *self, const char *text, const char *refusal);

/* Answers nothing until @count requests are waiting at once. */
void dw_test_server_hold (DwTestServer *self, guint count);

/* The heads of all requests so far, as they came. */
char *dw_test_server_dup_requests (DwTestServer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwTestServer, dw_test_server_free)

G_END_DECLS
