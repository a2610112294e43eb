#include "common/dw-criteria.h"

void
dw_criteria_clear (DwCriteria *self)
{
  g_free (self->text);
  g_free (self->agent);
  g_free (self->project);
  g_free (self->machine);
  g_free (self->since);
  *self = (DwCriteria){ 0 };
}

void
dw_criteria_copy (DwCriteria *self, const DwCriteria *other)
{
  DwCriteria copy = {
    .text = g_strdup (other->text),
    .is_regex = other->is_regex,
    .agent = g_strdup (other->agent),
    .project = g_strdup (other->project),
    .machine = g_strdup (other->machine),
    .since = g_strdup (other->since),
    .starred = other->starred,
  };

  dw_criteria_clear (self);
  *self = copy;
}

gboolean
dw_criteria_has_filters (const DwCriteria *self)
{
  return self->agent != NULL || self->project != NULL || self->machine != NULL ||
         self->since != NULL || self->starred;
}
