#include "prebump/dw-failure.h"

#include <glib/gi18n.h>

static const struct
{
  const char *name;
  const char *explanation;
} classes[] = {
  [DW_FAILURE_DRIVER] = { "driver_failed",
                          N_ ("The agent did not finish a session. Its log may say why.") },
  [DW_FAILURE_AUTH] = { "auth_failed",
                        N_ ("The agent could not sign in. Set its key variable or sign in again; a "
                            "login that cannot be copied needs --allow-real-home.") },
  [DW_FAILURE_TIMEOUT] = { "timeout", N_ ("The agent ran out of time and was stopped.") },
  [DW_FAILURE_CLI_MISSING] = { "cli_missing", N_ ("The agent’s program is not installed.") },
  [DW_FAILURE_DISCOVERY] = { "discovery_contract_failed", N_ ("The agent did not save its session "
                                                              "where and how Driftwood expects.") },
  [DW_FAILURE_CONFIG] = { "config_error", N_ ("The agent was not started.") },
  [DW_FAILURE_BREACH] = { "sandbox_breach", N_ ("The agent’s real folder changed during the run, "
                                                "so the run does not count.") },
};

GQuark
dw_failure_quark (void)
{
  return g_quark_from_static_string ("dw-failure-quark");
}

gboolean
dw_failure_set (GError **error, DwFailure failure, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (DW_FAILURE, (int) failure, format, arguments));
  va_end (arguments);
  return FALSE;
}

static DwFailure
get_failure (const GError *error)
{
  return error->domain == DW_FAILURE ? (DwFailure) error->code : DW_FAILURE_DRIVER;
}

const char *
dw_failure_get_class (const GError *error)
{
  return classes[get_failure (error)].name;
}

gboolean
dw_failure_is_refusal (const GError *error)
{
  return get_failure (error) == DW_FAILURE_CONFIG || get_failure (error) == DW_FAILURE_BREACH;
}

const char *
dw_failure_explain (const GError *error)
{
  return classes[get_failure (error)].explanation;
}

gboolean
dw_failure_is_about_auth (const char *output)
{
  return g_regex_match_simple ("not logged in|no authentication|authentication_failed|/login\\b|"
                               "auth login|unauthorized|invalid api key|auth method",
                               output, G_REGEX_CASELESS, 0);
}
