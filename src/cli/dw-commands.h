/* The list of commands, in the order of --help. Whoever includes it defines DW_COMMAND. */

DW_COMMAND ("list", dw_cmd_list, N_ ("List sessions, newest first"))
DW_COMMAND ("search", dw_cmd_search, N_ ("Search every session"))
DW_COMMAND ("show", dw_cmd_show, N_ ("Print a session"))
DW_COMMAND ("agents", dw_cmd_agents, N_ ("List the agents, and where their history is looked for"))
DW_COMMAND ("index", dw_cmd_index, N_ ("Bring the index up to date"))
DW_COMMAND ("hooks", dw_cmd_hooks, N_ ("Print the hooks that give an agent live badges"))
DW_COMMAND ("current", dw_cmd_current, N_ ("Print the session that this shell belongs to"))
DW_COMMAND ("mark", dw_cmd_mark, N_ ("Note that a session is running; hooks call this"))
DW_COMMAND ("open", dw_cmd_open, N_ ("Open the window at a session"))
DW_COMMAND ("prebump", dw_cmd_prebump, N_ ("Have an agent write a fresh session, and check it"))
