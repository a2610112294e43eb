/* For tests of the sidebar: only Pi is turned on, and a script stands in for its program. */
#pragma once

#include "ui/support/dw-window-test.h"

G_BEGIN_DECLS

void dw_sidebar_test_install_agent (const char *shell_code);
void dw_sidebar_test_write_config (void);
void dw_sidebar_test_set_up (void);
void dw_sidebar_test_install_working_agent (void);
void dw_sidebar_test_patch_config (const char *patch);
void dw_sidebar_test_lower_verified_version (void);
void dw_sidebar_test_unfold_readable (void);
void dw_sidebar_test_choose_from_menu (const char *item);
void dw_sidebar_test_run_check (void);

G_END_DECLS
