/* The demo: a made-up computer, with a home folder built from fixtures, a date that never changes,
 * and recorded versions of its agents. fixtures/demo/demo.json describes it. */
#pragma once

#include "config/dw-config.h"

G_BEGIN_DECLS

/* Returns demo.json. */
DwJson *dw_demo_load (GError **error);

/* Builds the home in the cache unless it is there, and returns an array with its one DwHome. */
GPtrArray *dw_demo_unpack (const DwJson *demo, const DwConfig *config, GError **error);

/* A fixture is a small store for the tests or the demo; docs/adding-an-agent.md has its form. This
 * copies its "home" into @home, building its databases and compressed files. */
gboolean dw_fixture_unpack (const char *fixture, const char *home, GError **error);

G_END_DECLS
