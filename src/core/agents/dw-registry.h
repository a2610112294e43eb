/* build-aux/bundle-data.py pairs each data/agents/KEY.json with the reader dw_KEY_reader. */
#pragma once

#include "agents/dw-agent.h"

G_BEGIN_DECLS

typedef struct
{
  const char *key;
  const DwReader *reader;
} DwRegistryEntry;

extern const DwRegistryEntry dw_registry_entries[];

G_END_DECLS
