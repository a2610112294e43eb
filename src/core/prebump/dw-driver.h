/* Runs an agent once, as its descriptor's "prebump" block says. docs/prebump.md lists the keys. */
#pragma once

#include "agents/dw-agent.h"
#include "os/dw-process.h"
#include "os/dw-program.h"
#include "prebump/dw-sandbox.h"
#include "prebump/dw-secrets.h"

G_BEGIN_DECLS

typedef struct
{
  const DwProgram *program;
  const DwJson *script; /* For the stub model; NULL for a live run. */
  gboolean real_home;   /* Only for a live run. */
  int timeout_seconds;  /* 0 for the agent's own. */

  /* Gets the agent's output with secrets masked. May be NULL. */
  void (*on_line) (const char *line, gpointer data);
  gpointer data;

  gboolean subscription; /* Only for the stub model, and a driver that has such a recipe. */
} DwDriverOptions;

typedef struct
{
  DwHome *home; /* Where the agent kept its sessions, with the variables that it had. */
  char *prompt;
  char *marker;     /* Random. The prompt has it, unless it is exact or a live driver needs none. */
  char *session_id; /* Random. The session has it if the driver passes it on. */
  gint64 started_at;
  int timeout_seconds;
  DwProcessResult *process; /* With secrets masked. */
  DwSecrets *secrets;
  GPtrArray *warnings; /* Messages about old credentials. */
  gboolean uses_stub;
  gboolean in_real_home;
  gboolean is_isolated;
  DwJson *served; /* See dw_stub_load_log(). */
} DwDriverRun;

/* NULL if the agent has no driver, or its driver no such recipe. */
const DwRecipeSpec *dw_driver_get_recipe (const DwAgent *agent, gboolean live);

/* Fails unless the settings say where a session is to be found. */
gboolean dw_driver_check_contract (const DwAgent *agent, GError **error);

/* Fails unless the driver can run with the stub model or, if @live, without. */
gboolean dw_driver_check (const DwAgent *agent, gboolean live, GError **error);

/* Blocks. Fails only if the agent could not be started. A sandbox can serve several runs. Copies of
 * credentials are gone when this returns. */
DwDriverRun *dw_driver_run (const DwAgent *agent, const DwSandbox *sandbox,
                            const DwDriverOptions *options, GCancellable *cancellable,
                            GError **error);
void dw_driver_run_free (DwDriverRun *self);

/* Fails unless the agent exited 0 in time, having played the stub's script to its end. */
gboolean dw_driver_run_check (const DwDriverRun *self, const DwAgent *agent, GError **error);

/* Whether a failed program's output asks the user to sign in. */
gboolean dw_output_asks_to_sign_in (const char *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwDriverRun, dw_driver_run_free)

G_END_DECLS
