/* The list of commands, in the order of --help. Whoever includes it defines DW_COMMAND. */

DW_COMMAND ("open", dw_cmd_open, N_ ("Open the window at a session"))
DW_COMMAND ("hooks", dw_cmd_hooks, N_ ("Print the hooks that give an agent live badges"))
DW_COMMAND ("current", dw_cmd_current, N_ ("Print the session that this shell belongs to"))
DW_COMMAND ("mark", dw_cmd_mark, N_ ("Note that a session is running; hooks call this"))
DW_COMMAND ("open", dw_cmd_open, N_ ("Open the window at a session"))
DW_COMMAND ("prebump", dw_cmd_prebump, N_ ("Have an agent write a fresh session, and check it"))
