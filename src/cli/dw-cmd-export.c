#include "dw-command.h"
#include "export/dw-export.h"
#include "os/dw-stdio.h"

#include <glib/gi18n.h>

/* --format decides; without it, --json or the extension of the output does. */
static gboolean
choose_format (const DwCommand *command, const char *name, const char *path, DwExportFormat *format)
{
  const char *dot = path != NULL ? strrchr (path, '.') : NULL;

  if (name != NULL)
    return dw_export_format_parse (name, format);

  *format = command->json ? DW_EXPORT_JSON : DW_EXPORT_MARKDOWN;
  if (dot != NULL && !command->json)
    dw_export_format_parse (dot + 1, format);
  return TRUE;
}

static gboolean
write_export (DwIndex *index, const DwSession *session, const DwExportOptions *options,
              const char *path, DwRedactions *redactions, GError **error)
{
  g_autoptr (GOutputStream) out = NULL;

  if (path != NULL && !g_str_equal (path, "-"))
    return dw_export_to_file (index, session, options, path, redactions, NULL, error);

  out = dw_stdio_open_output ();
  return dw_export (index, session, options, out, redactions, NULL, error);
}

int
dw_cmd_export (DwCommand *command)
{
  g_autofree char *format = NULL;
  g_autofree char *path = NULL;
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;
  DwExportOptions options = { 0 };
  DwRedactions redactions;
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_STRING, &format, N_ ("The format to write"), "md|html|json" },
    { "redact", 0, 0, G_OPTION_ARG_NONE, &options.redact,
      N_ ("Mask keys, tokens and the home folder"), NULL },
    { "all", 0, 0, G_OPTION_ARG_NONE, &options.all, N_ ("Add rewound turns and injected context"),
      NULL },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_ ("Write to FILE"), N_ ("FILE") },
    G_OPTION_ENTRY_NULL,
  };

  if (!dw_command_parse (command, _ ("SESSION"), entries, 1, 1))
    return command->status;
  if (!choose_format (command, format, path, &options.format))
    return dw_command_fail_usage (command, _ ("“%s” is not a format; use md, html or json"),
                                  format);

  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;

  if (!write_export (dw_command_get_index (command), session, &options, path, &redactions, &error))
    return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE)
               ? DW_EXIT_FAILURE
               : dw_command_fail (command, error);

  if (options.redact)
    {
      g_autofree char *found = dw_redactions_describe (redactions);

      g_printerr (_ ("Masked %s.\n"), found);
    }
  return DW_EXIT_OK;
}
