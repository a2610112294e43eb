/* What the commands share. Each is a function in a dw-cmd-*.c file, and a line in dw-commands.h. */
#pragma once

#include "driftwood.h"

#include <glib/gi18n.h>

G_BEGIN_DECLS

enum
{
  DW_EXIT_OK = 0,
  DW_EXIT_FAILURE = 1, /* Also "not found". */
  DW_EXIT_USAGE = 4,
};

/* One run of a command. main() owns it, and frees what these functions open. */
typedef struct
{
  const char *name;
  const char *summary;
  GStrv arguments; /* As typed; after dw_command_parse(), those that are not options. */

  /* The options that every command takes. */
  gboolean json;
  gboolean demo;
  gboolean no_refresh;
  char *config_path;

  gboolean takes_dashes;     /* Set it before parsing to have "-word" be an argument. */
  DwRefreshPolicy policy;    /* Set it before the service is opened. --no-refresh overrides it. */
  gboolean is_deciding_held; /* So a refresh need not ask for that. */

  DwContext *context;
  DwService *service;
  gboolean has_warned; /* Of omissions. */
  int status;          /* The exit code for whichever of these functions failed. */
} DwCommand;

void dw_command_clear (DwCommand *self);

/* All that can fail say why on standard error and set the status, so a command only needs
 * `if (!...) return command->status;`. */

/* Parses the options, and handles --help. @usage names the arguments, of which there must be from
 * @min to @max; -1 is any number. @entries may be NULL. */
gboolean dw_command_parse (DwCommand *self, const char *usage, const GOptionEntry *entries, int min,
                           int max);

/* The same, with the options that choose sessions, which go into @filter. Its limit is the default.
 */
gboolean dw_command_parse_with_filter (DwCommand *self, const char *usage,
                                       const GOptionEntry *entries, int min, int max,
                                       DwFilter *filter);

DwContext *dw_command_get_context (DwCommand *self);
DwService *dw_command_get_service (DwCommand *self);

/* Opens the service, and has it refresh now rather than in its first operation. */
gboolean dw_command_prepare (DwCommand *self);

/* Refreshes, even with --no-refresh. */
DwRefresh *dw_command_refresh (DwCommand *self, gboolean rebuild);

/* An unknown agent is a usage error. */
const DwAgent *dw_command_find_agent (DwCommand *self, const char *name);

/* The same, but it replaces the name or alias in @name with the agent's key. */
gboolean dw_command_resolve_agent (DwCommand *self, char **name);

/* Returns the session that a SESSION argument names. */
DwSession *dw_command_find_session (DwCommand *self, const char *name);

/* dw_session_count_prefixes() of every session, so that a short name is unambiguous among all. */
GHashTable *dw_command_count_prefixes (DwCommand *self);

/* Says on standard error why the answer for @filter is incomplete, if it is and the index was
 * used. Only the first call counts. main() makes the last, with no filter. */
void dw_command_warn_of_omissions (DwCommand *self, const DwFilter *filter);

/* Print "driftwood: MESSAGE" on standard error, set the status, and return it. */
int dw_command_fail (DwCommand *self, const GError *error);
int dw_command_fail_usage (DwCommand *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

#define DW_COMMAND(name, function, summary) int function (DwCommand *command);
#include "dw-commands.h"
#undef DW_COMMAND

G_END_DECLS
