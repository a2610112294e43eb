#include "session-bench/dw-traits-private.h"

#include "json/dw-bundle.h"
#include "json/dw-json-writer.h"

static const char *const keys[DW_N_TRAITS] = {
  [DW_TRAIT_TRANSCRIPT] = "transcript",
  [DW_TRAIT_BOOKKEEPING] = "bookkeeping",
  [DW_TRAIT_BORROWED_TIME] = "borrowed_time",
  [DW_TRAIT_BORROWED_MODEL] = "borrowed_model",
  [DW_TRAIT_COST] = "cost",
  [DW_TRAIT_SEALED_REASONING] = "sealed_reasoning",
  [DW_TRAIT_REASONING_TOKENS] = "reasoning_tokens",
  [DW_TRAIT_VERSION] = "version",
  [DW_TRAIT_MESSAGES] = "messages",
};

DwTraits *
dw_traits_new (const DwAgent *agent, const DwLayout *layout)
{
  DwTraits *self = g_new0 (DwTraits, 1);
  const DwJson *section = dw_json_get (agent->descriptor, "bench");
  g_autofree char *baseline = g_strdup_printf ("baselines/%s.json", agent->key);

  self->json =
      dw_json_merge (section, dw_json_member (dw_json_get (section, "layouts"), layout->name));
  self->baseline = dw_bundle_load (baseline);
  for (DwTrait trait = 0; trait < DW_N_TRAITS; trait++)
    self->selectors[trait] = dw_selector_new (dw_json_member (self->json, keys[trait]));
  return self;
}

void
dw_traits_free (DwTraits *self)
{
  for (DwTrait trait = 0; trait < DW_N_TRAITS; trait++)
    dw_selector_free (self->selectors[trait]);
  g_free (self->json);
  g_free (self->baseline);
  g_free (self);
}

gboolean
dw_traits_deny (const DwTraits *self, const char *key)
{
  const DwJson *value = dw_json_member (self->json, key);

  return dw_json_is (value, DW_JSON_BOOL) && !dw_json_bool (value, NULL);
}
