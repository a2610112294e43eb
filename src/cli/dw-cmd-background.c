/* `driftwood background`: turns the hourly job on and off, describes it, and is the job. */
#include "dw-command.h"
#include "dw-output.h"

static void
print_status (DwCommand *command)
{
  static const char *const sentences[] = {
    [DW_SCHEDULE_UNAVAILABLE] = N_ ("Watching in the background is not available here."),
    [DW_SCHEDULE_OFF] = N_ ("Driftwood is not watching in the background."),
    [DW_SCHEDULE_ON] = N_ ("Driftwood is watching in the background, once an hour."),
  };
  DwScheduleState state = dw_service_get_background (command->service);
  g_autofree char *failure = NULL;
  gint64 ran_at = dw_service_get_last_background_run (command->service, &failure);
  g_autofree char *time = dw_time_dup_label (ran_at);

  if (command->json)
    {
      JsonObject *json = json_object_new ();

      json_object_set_boolean_member (json, "available", state != DW_SCHEDULE_UNAVAILABLE);
      json_object_set_boolean_member (json, "enabled", state == DW_SCHEDULE_ON);
      dw_object_set_time (json, "last_run_at", ran_at);
      json_object_set_string_member (json, "last_error", failure);
      dw_output_take_object (json);
      return;
    }

  dw_output (DW_STYLE_PLAIN, "%s\n", _ (sentences[state]));
  if (failure != NULL)
    dw_output (DW_STYLE_BAD, _ ("The last run, at %s, failed: %s\n"), time, failure);
  else if (ran_at != DW_TIME_UNKNOWN)
    dw_output (DW_STYLE_DIM, _ ("The last run was at %s.\n"), time);
}

static int
run_job (DwCommand *command)
{
  g_autoptr (DwInterrupt) interrupt = dw_interrupt_new ();
  g_autoptr (JsonObject) json = json_object_new ();
  g_autoptr (GError) error = NULL;
  guint n_notified = 0;

  if (!dw_service_run_background (command->service, &n_notified,
                                  dw_interrupt_get_cancellable (interrupt), &error))
    return dw_command_fail (command, error);

  json_object_set_int_member (json, "notifications", n_notified);
  if (command->json)
    dw_output_object (json);
  return DW_EXIT_OK;
}

int
dw_cmd_background (DwCommand *command)
{
  static const char *const actions[] = { "status", "on", "off", "run", NULL };
  g_autoptr (GError) error = NULL;
  const char *action;

  if (!dw_command_parse (command, "[status|on|off|run]", NULL, 0, 1))
    return command->status;

  action = command->arguments[0] != NULL ? command->arguments[0] : "status";
  if (!g_strv_contains (actions, action))
    return dw_command_fail_usage (command, _ ("“%s” is not status, on, off or run"), action);
  if (dw_command_get_service (command) == NULL)
    return command->status;
  if (g_str_equal (action, "run"))
    return run_job (command);

  if (!g_str_equal (action, "status") &&
      !dw_service_set_background (command->service, g_str_equal (action, "on"), NULL, &error))
    return dw_command_fail (command, error);

  print_status (command);
  return DW_EXIT_OK;
}
