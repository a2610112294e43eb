/* `driftwood`: the command line. It links no GTK, and executes the window when asked for it. */
#include "dw-command.h"
#include "dw-output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct
{
  const char *name;
  int (*run) (DwCommand *command);
  const char *summary;
} Entry;

static const Entry entries[] = {
#define DW_COMMAND(name, function, summary) { name, function, summary },
#include "dw-commands.h"
#undef DW_COMMAND
};

static int
print_help (DwCommand *command)
{
  g_autoptr (DwTable) table = dw_table_new ("ll");

  dw_output (DW_STYLE_PLAIN, "%s\n\n%s\n\n", _ ("Usage: driftwood [COMMAND] [OPTION…]"),
             _ ("Browse the history of your coding agents. With no command, opens the window."));
  for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
    {
      dw_table_add (table, DW_STYLE_BOLD, "  %s", entries[i].name);
      dw_table_add (table, DW_STYLE_PLAIN, "%s", _ (entries[i].summary));
    }
  dw_table_print (table);
  dw_output (DW_STYLE_PLAIN, "\n%s\n%s\n",
             _ ("Add --demo to use a bundled history in place of your own."),
             _ ("“driftwood COMMAND --help” describes a command."));
  return DW_EXIT_OK;
}

static int
print_version (DwCommand *command)
{
  dw_output (DW_STYLE_PLAIN, "driftwood %s\n", DW_VERSION);
  return DW_EXIT_OK;
}

static int
refuse_unknown (DwCommand *command)
{
  const char *name = g_steal_pointer (&command->name);

  return dw_command_fail_usage (command, _ ("There is no command “%s”"), name);
}

/* The options that every command takes may come before its name. */
static int
find_name (char **argv)
{
  int position = 1;

  while (argv[position] != NULL && argv[position][0] == '-')
    position += g_str_equal (argv[position], "--config") && argv[position + 1] != NULL ? 2 : 1;
  return position;
}

static Entry
find_entry (char **argv, const char *name)
{
  const char *const *words = (const char *const *) argv;

  for (gsize i = 0; name != NULL && i < G_N_ELEMENTS (entries); i++)
    if (g_str_equal (entries[i].name, name))
      return entries[i];

  if (name != NULL)
    return (Entry){ name, g_str_equal (name, "help") ? print_help : refuse_unknown };
  if (g_strv_contains (words, "--help") || g_strv_contains (words, "-h"))
    return (Entry){ NULL, print_help };
  return (Entry){ NULL, g_strv_contains (words, "--version") ? print_version : dw_cmd_open };
}

static int
run (char **argv)
{
  int position = find_name (argv);
  Entry entry = find_entry (argv, argv[position]);
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  DwCommand command = { .name = entry.name, .summary = entry.summary, .policy = DW_REFRESH_FIRST };
  int status;

  for (int i = 1; argv[i] != NULL; i++)
    if (i != position)
      g_strv_builder_add (arguments, argv[i]);
  command.arguments = g_strv_builder_end (arguments);

  status = entry.run (&command);
  dw_command_warn_of_omissions (&command, NULL);
  dw_command_clear (&command);
  return status;
}

int
main (int argc, char **argv)
{
  int status;

  dw_system_init ();
  dw_locale_init ();
  g_set_prgname ("driftwood");
  status = run (argv);

  if ((fflush (stdout) != 0 || ferror (stdout)) && status == DW_EXIT_OK)
    {
      g_printerr (_ ("driftwood: Cannot write the output: %s\n"), g_strerror (errno));
      status = DW_EXIT_FAILURE;
    }
  return status;
}
