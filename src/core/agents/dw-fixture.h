/* Fixtures are the tests' stores and the demo's history; docs/adding-an-agent.md has their form. */
#pragma once

#include "config/dw-config.h"

G_BEGIN_DECLS

/* Copies the fixture's "home" into @home, building its databases and compressed files. */
gboolean dw_fixture_unpack (const char *fixture, const char *home, GError **error);

/* A DwHome for each fixture of the demo, unpacked into the cache if it has not been. */
GPtrArray *dw_fixture_unpack_demo (const DwConfig *config, GError **error);

G_END_DECLS
