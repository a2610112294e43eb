#include "check/sessions/dw-freshness.h"

#include "base/dw-time.h"
#include "base/dw-version.h"

static DwAnswer
to_answer (gboolean value)
{
  return value ? DW_ANSWER_YES : DW_ANSWER_NO;
}

/* Touching a session does not make it new, nor does an old date make a program old. */
static DwAnswer
is_older_than_program (const DwInstalled *installed, const DwFreshnessInput *input)
{
  if (dw_version_is_newer (installed->version, input->writer_version))
    return DW_ANSWER_YES;
  if (installed->program == NULL)
    return DW_ANSWER_UNKNOWN;
  return to_answer (input->sample_time < dw_stamp_get_time (&installed->program->stamp));
}

DwFreshness *
dw_freshness_new (const DwInstalled *installed, const DwFreshnessInput *input)
{
  DwFreshness *self;

  g_return_val_if_fail (installed != NULL && input != NULL, NULL);

  self = g_new0 (DwFreshness, 1);
  self->sample_time = input->sample_time;
  self->writer_version = g_strdup (input->writer_version);
  self->window_seconds = input->window / 1000;
  if (installed->program != NULL)
    {
      self->program_path = g_strdup (installed->program->real_path);
      self->program_time = dw_stamp_get_time (&installed->program->stamp);
    }

  if (input->force_fresh)
    self->reason = DW_STALE_FORCED_FRESH;
  if (input->force_fresh || input->sample_time == DW_TIME_UNKNOWN)
    return self;

  self->is_older_than_program = is_older_than_program (installed, input);
  self->is_older_than_window = to_answer (dw_time_now () - input->sample_time > input->window);
  self->is_stale =
      self->is_older_than_program == DW_ANSWER_YES || self->is_older_than_window == DW_ANSWER_YES;
  if (self->is_older_than_program == DW_ANSWER_YES)
    self->reason = DW_STALE_OLDER_THAN_PROGRAM;
  else if (self->is_older_than_program == DW_ANSWER_UNKNOWN)
    self->reason = DW_STALE_NO_PROGRAM;
  else if (self->is_stale)
    self->reason = DW_STALE_OLDER_THAN_WINDOW;
  return self;
}

void
dw_freshness_free (DwFreshness *self)
{
  g_free (self->writer_version);
  g_free (self->program_path);
  g_free (self);
}
