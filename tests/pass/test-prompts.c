/* What counts as a prompt and as a title, in any agent. Pi's format carries the text here. */
#include "support/dw-test.h"

typedef struct
{
  const char *text;
  const char *events; /* "KIND: TEXT", joined by " | ". NULL for one prompt with all of the text. */
} Input;

static const Input inputs[] = {
  { "<tide-reminder>Be brief.</tide-reminder>\nMoor it",
    "context: <tide-reminder>Be brief.</tide-reminder> | user: Moor it" },
  { "Moor it\n\n<ide_cursor line=\"3\">\nboat.c\n</ide_cursor>\n",
    "user: Moor it | context: <ide_cursor line=\"3\">\nboat.c\n</ide_cursor>" },
  { "<harbour_context>\n<depth>4</depth>\n</harbour_context>",
    "context: <harbour_context>\n<depth>4</depth>\n</harbour_context>" },
  { "<pump-finished id=\"7\">\n3 &lt; 4 &amp;amp; dry\n</pump-finished>",
    "notice: 3 < 4 &amp; dry" },
  { "<job-notification>\n<id>7</id>\n<said>Done.</said>\n</job-notification>\nAnd now?",
    "notice: 7\nDone. | user: And now?" },
  { "<clock>9</clock>\n<user_query>\nIs a < b?\n</user_query>",
    "context: <clock>9</clock> | user: Is a < b?" },
  { "[System: The reply was cut [twice].]", "context: [System: The reply was cut [twice].]" },
  { "[System note: A new day.]\n\nMoor it", "context: [System note: A new day.] | user: Moor it" },
  { "[SYSTEM] Use a tool.", "context: [SYSTEM] Use a tool." },
  { "[The run was stopped]", "notice: The run was stopped" },

  { "<div class=\"a\">\n<p>Tides</p>\n</div>" },
  { "<select> loses focus" },
  { "<tide-table>\n<row>1</row>\n</tide-table>" },
  { "<system-banner class=\"wide\">Hello</system-banner>" },
  { "<web-app xmlns=\"urn:x\">text</web-app>" },
  { "<error_log>\nno water\n</error_log>\nWhy?" },
  { "<project_context>\nA ferry.\n</project_context>\nName it" },
  { "<system-reminder>x</system-reminder> is in my output" },
  { "What does this mean:\n<system-reminder>x</system-reminder>" },
  { "<system-reminder> is never closed" },
  { "[SYSTEM] pump on\n[SYSTEM] pump off" },
  { "[ERROR] no water in the lock" },
  { "[2026-02-18 11:30] pump stalled" },
  { "[Ada, Bo, Cy]" },
  { "[Pasted text #1 +20 lines]" },
  { "[System.IO.File]::Exists fails" },
};

/* The title, then the prompts. */
static const char *const titles[][5] = {
  { "Moor it", "/clera", "exit", "Moor it" },
  { "Moor it", "Hi!", "/modle fast", "Moor it" },
  { "Moor it", "[Image #1]", "?", "Moor it" },
  { "Moor it", "<tide-reminder>Be brief.</tide-reminder>", "Moor it" },
  { "Why?", "<error_log>\nno water\n</error_log>\nWhy?" },
  { "Moor it", "<task>\nMoor it\n</task>" },
  { "<b>This</b> is bold", "<b>This</b> is bold" },
  { "/tmp is full", "/tmp is full", "Moor it" },
  { "/etc/hosts", "/etc/hosts", "Moor it" },
  { "潮汐", "潮汐", "Moor it" },
  { "hello", "hello", "ok" },
};

static DwMemorySession *
load (const char *title, const char *const *texts)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autoptr (GPtrArray) all = NULL;

  g_string_printf (lines, "{\"type\":\"session\",\"id\":\"s\",\"title\":\"%s\"}\n", title);
  for (; *texts != NULL; texts++)
    {
      g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), *texts);
      g_autofree char *quoted = json_to_string (node, FALSE);

      g_string_append_printf (
          lines, "{\"type\":\"message\",\"message\":{\"role\":\"user\",\"content\":%s}}\n", quoted);
    }
  dw_test_write (".pi/agent/sessions/p/s.jsonl", lines->str);
  all = dw_memory_sessions_load (dw_context_find_agent (context, "pi"), context->homes->pdata[0],
                                 NULL, 0, NULL);
  g_assert_cmpuint (all->len, ==, 1);
  return g_ptr_array_steal_index (all, 0);
}

static void
test_forms (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++)
    {
      g_autoptr (DwMemorySession) loaded = load ("", (const char *[]){ inputs[i].text, NULL });
      g_autofree char *typed = g_strconcat ("user: ", inputs[i].text, NULL);
      g_autoptr (GString) events = g_string_new (NULL);

      for (guint j = 0; j < loaded->events->len; j++)
        {
          const DwEvent *event = loaded->events->pdata[j];

          g_string_append_printf (events, "%s%s: %s", j > 0 ? " | " : "",
                                  dw_event_kind_get_name (event->kind),
                                  event->fields[DW_FIELD_TEXT]);
        }
      g_assert_cmpstr (events->str, ==, inputs[i].events != NULL ? inputs[i].events : typed);
    }
}

static void
assert_title (const char *stored, const char *const *texts, const char *expected)
{
  g_autoptr (DwMemorySession) loaded = load (stored, texts);

  g_assert_cmpstr (loaded->reading->session->title, ==, expected);
}

static void
test_titles (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (titles); i++)
    assert_title ("", titles[i] + 1, titles[i][0]);
}

static void
test_stored_titles (void)
{
  const char *const texts[] = { "Moor it", NULL };

  assert_title ("test", texts, "test");
  assert_title ("<tide-reminder>Be br", texts, "Moor it");
  assert_title ("/clera", texts, "Moor it");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/prompts/forms", test_forms);
  dw_test_add ("/prompts/titles", test_titles);
  dw_test_add ("/prompts/stored-titles", test_stored_titles);
  return g_test_run ();
}
