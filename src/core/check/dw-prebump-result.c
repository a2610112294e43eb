#include "check/dw-prebump-result.h"

void
dw_report_header_clear (DwReportHeader *self)
{
  g_clear_pointer (&self->timestamp, g_free);
  g_clear_pointer (&self->folder, g_free);
  g_clear_pointer (&self->path, g_free);
}

DwReadback *
dw_readback_new (void)
{
  DwReadback *self = g_new (DwReadback, 1);

  self->compared = g_ptr_array_new_with_free_func (g_free);
  self->not_compared = g_ptr_array_new_with_free_func (g_free);
  self->findings = dw_finding_array_new ();
  return self;
}

void
dw_readback_free (DwReadback *self)
{
  g_ptr_array_unref (self->compared);
  g_ptr_array_unref (self->not_compared);
  g_ptr_array_unref (self->findings);
  g_free (self);
}

DwPrebumpResult *
dw_prebump_result_new (const char *agent)
{
  DwPrebumpResult *self;

  g_return_val_if_fail (agent != NULL, NULL);

  self = g_atomic_rc_box_new0 (DwPrebumpResult);
  self->agent = g_intern_string (agent);
  self->auth_warnings = g_ptr_array_new_with_free_func (g_free);
  return self;
}

DwPrebumpResult *
dw_prebump_result_ref (DwPrebumpResult *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
result_clear (gpointer data)
{
  DwPrebumpResult *self = data;

  g_free (self->driver);
  g_free (self->candidate);
  g_free (self->error);
  g_clear_pointer (&self->binary, dw_binary_free);
  g_ptr_array_unref (self->auth_warnings);
  g_free (self->stdout_file);
  g_free (self->stderr_file);
  g_free (self->sandbox);
  g_free (self->session_path);
  g_free (self->subscription_session_path);
  g_clear_pointer (&self->sample, dw_sample_free);
  g_clear_pointer (&self->diff, dw_diff_free);
  g_clear_pointer (&self->readback, dw_readback_free);
  g_clear_pointer (&self->freshness, dw_freshness_free);
}

void
dw_prebump_result_unref (DwPrebumpResult *self)
{
  g_atomic_rc_box_release_full (self, result_clear);
}

DwUpgrade
dw_prebump_result_get_upgrade (const DwPrebumpResult *self)
{
  g_return_val_if_fail (self != NULL, DW_UPGRADE_UNKNOWN);

  if (self->failure != DW_FAILURE_NONE)
    return self->failure == DW_FAILURE_DISCOVERY ? DW_UPGRADE_LOSSY : DW_UPGRADE_UNKNOWN;
  if (dw_finding_array_has_breaking (self->diff->findings))
    return DW_UPGRADE_LOSSY;
  return self->binary != NULL && !self->freshness->is_stale ? DW_UPGRADE_SAFE : DW_UPGRADE_UNKNOWN;
}

const char *
dw_upgrade_to_string (DwUpgrade upgrade)
{
  static const char *const codes[] = {
    [DW_UPGRADE_UNKNOWN] = "unknown",
    [DW_UPGRADE_SAFE] = "safe",
    [DW_UPGRADE_LOSSY] = "lossy",
  };

  g_return_val_if_fail (upgrade < G_N_ELEMENTS (codes), NULL);
  return codes[upgrade];
}

DwPrebumpStatus
dw_prebump_result_get_status (const DwPrebumpResult *self)
{
  static const DwPrebumpStatus of_candidate[] = {
    [DW_UPGRADE_UNKNOWN] = DW_PREBUMP_DRIVER_FAILED,
    [DW_UPGRADE_SAFE] = DW_PREBUMP_MATCHED,
    [DW_UPGRADE_LOSSY] = DW_PREBUMP_MISMATCHED,
  };

  g_return_val_if_fail (self != NULL, DW_PREBUMP_REFUSED);

  if (self->failure == DW_FAILURE_CONFIG || self->failure == DW_FAILURE_BREACH)
    return DW_PREBUMP_REFUSED;
  if (self->candidate != NULL)
    return of_candidate[dw_prebump_result_get_upgrade (self)];
  if (self->failure != DW_FAILURE_NONE)
    return DW_PREBUMP_DRIVER_FAILED;
  return dw_diff_matches (self->diff) ? DW_PREBUMP_MATCHED : DW_PREBUMP_MISMATCHED;
}

DwPrebumpReport *
dw_prebump_report_new (void)
{
  DwPrebumpReport *self = g_new0 (DwPrebumpReport, 1);

  self->results = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_prebump_result_unref);
  return self;
}

void
dw_prebump_report_free (DwPrebumpReport *self)
{
  dw_report_header_clear (&self->header);
  g_ptr_array_unref (self->results);
  g_free (self);
}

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

DwFailure
dw_failure_from_error (const GError *error)
{
  g_return_val_if_fail (error != NULL, DW_FAILURE_DRIVER);
  return error->domain == DW_FAILURE ? (DwFailure) error->code : DW_FAILURE_DRIVER;
}
