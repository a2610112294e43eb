#include "http/dw-fetch.h"

#include "base/dw-text.h"
#include "os/dw-install.h"
#include "os/dw-process.h"
#include "json/dw-json-writer.h"

#include <glib/gi18n.h>

/* The helper enforces the timeout itself. This much later, a hung helper is killed. */
#define BACKSTOP_MS 10000

char *
dw_net_find_program (GError **error)
{
  char *path = dw_install_find_program (DW_NET_PROGRAM);

  if (path == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("The program %s is missing. It belongs in the same folder as driftwood."),
                 DW_NET_PROGRAM);
  return path;
}

/* The request goes to standard input: a command line would show the login to every user. */
static char *
dup_request (const char *url, const char *authorization, double timeout_seconds)
{
  GString *request = g_string_new ("{");

  dw_json_append_key (request, "url");
  dw_json_append_string (request, url, -1);
  dw_json_append_key (request, "authorization");
  dw_json_append_string (request, authorization, -1);
  dw_json_append_key (request, "timeout_seconds");
  dw_json_append_double (request, timeout_seconds);
  return g_string_free (g_string_append_c (request, '}'), FALSE);
}

char *
dw_fetch (const char *url, const char *authorization, double timeout_seconds,
          GCancellable *cancellable, GError **error)
{
  g_autofree char *helper = dw_net_find_program (error);
  g_autofree char *request = dup_request (url, authorization, timeout_seconds);
  const char *argv[] = { helper, "fetch", NULL };
  /* The helper's standard error becomes the error message, so it must hold no debug output. */
  const char *unset[] = { "G_MESSAGES_DEBUG", NULL };
  DwProcessOptions options = {
    .argv = argv,
    .unset = unset,
    .input = request,
    .output_limit = DW_FETCH_SIZE_LIMIT,
    .timeout_ms = (gint64) (timeout_seconds * 1000) + BACKSTOP_MS,
    .is_own = TRUE,
  };
  g_autoptr (DwProcessResult) result = NULL;
  g_autofree char *cause = NULL;
  gboolean is_transient;

  if (helper == NULL)
    return NULL;

  result = dw_process_run (&options, cancellable);
  if (result->exit_code == DW_FETCH_OK)
    return g_steal_pointer (&result->out);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  is_transient = result->timed_out || result->exit_code == DW_FETCH_UNREACHABLE;
  cause = dw_text_to_line (result->timed_out ? "timed out" : result->err, 300);
  g_set_error_literal (error, G_IO_ERROR,
                       is_transient ? G_IO_ERROR_HOST_UNREACHABLE : G_IO_ERROR_FAILED, cause);
  return NULL;
}
