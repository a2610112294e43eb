/* The list of commands, in the order of --help. Whoever includes it defines DW_COMMAND. */

DW_COMMAND ("open", dw_cmd_open, N_("Open the window at a session"))
