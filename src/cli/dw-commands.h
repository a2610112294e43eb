/* The list of commands, in the order of --help. Whoever includes it defines DW_COMMAND. */

DW_COMMAND ("index", dw_cmd_index, N_("Bring the index up to date"))
DW_COMMAND ("agents", dw_cmd_agents, N_("List the agents and where their history lies"))
DW_COMMAND ("list", dw_cmd_list, N_("List sessions, newest first"))
DW_COMMAND ("show", dw_cmd_show, N_("Print one session"))
DW_COMMAND ("search", dw_cmd_search, N_("Search every session"))
