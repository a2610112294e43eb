/* The only C++ in Driftwood: it copies simdjson's tape into the plain array that C code walks. */
#include "json/dw-json.h"

#include "base/dw-text.h"
#include "json/dw-json-mend.h"

#include <cstring>
#include <glib/gi18n.h>
#include <simdjson.h>
#include <string>
#include <vector>

/* A long string that simdjson never sees, and which of the text's strings it is, keys included. */
struct DwLiftedString
{
  size_t ordinal;
  std::string text;
};

struct DwJsonParser
{
  simdjson::dom::parser parser;
  std::vector<DwJson> values;
  std::vector<DwLiftedString> lifted;
};

namespace
{

static_assert (DW_JSON_PADDING >= simdjson::SIMDJSON_PADDING);

constexpr size_t MIN_SIZE_TO_LIFT = size_t{ 2 } * 1024 * 1024;
constexpr size_t MIN_LIFTED_LENGTH = 4096;

using Type = simdjson::dom::element_type;

/* C code would lose all that follows a NUL, as in the output of "find -print0". The text is the
 * parser's own copy. */
void
blank_nuls (std::string_view text)
{
  for (size_t at = text.find ('\0'); at != std::string_view::npos; at = text.find ('\0', at))
    const_cast<char &> (text[at]) = '\t';
}

void
flatten (std::vector<DwJson> &values, simdjson::dom::element element, std::string_view key)
{
  const size_t position = values.size ();
  DwJson value{};

  value.key = key.data ();
  value.key_length = static_cast<guint32> (key.size ());
  values.emplace_back ();

  switch (element.type ())
    {
    case Type::OBJECT:
      {
        const simdjson::dom::object object = element.get_object ().value_unsafe ();

        value.type = DW_JSON_OBJECT;
        for (const auto member : object)
          {
            flatten (values, member.value, member.key);
            value.length++;
          }
        break;
      }
    case Type::ARRAY:
      {
        const simdjson::dom::array array = element.get_array ().value_unsafe ();

        value.type = DW_JSON_ARRAY;
        for (const auto child : array)
          {
            flatten (values, child, {});
            value.length++;
          }
        break;
      }
    case Type::STRING:
      {
        const std::string_view text = element.get_string ().value_unsafe ();

        blank_nuls (text);
        value.type = DW_JSON_STRING;
        value.string = text.data ();
        value.length = static_cast<guint32> (text.size ());
        break;
      }
    case Type::INT64:
      value.type = DW_JSON_INT;
      value.integer = element.get_int64 ().value_unsafe ();
      break;
    case Type::UINT64:
    case Type::DOUBLE:
      value.type = DW_JSON_DOUBLE;
      value.real = element.get_double ().value_unsafe ();
      break;
    case Type::BOOL:
      value.type = DW_JSON_BOOL;
      value.integer = element.get_bool ().value_unsafe () ? 1 : 0;
      break;
    default:
      value.type = DW_JSON_NULL;
    }

  value.span = static_cast<guint32> (values.size () - position);
  values[position] = value;
}

/* Past the closing quote of the string whose content begins at @at. */
size_t
find_string_end (std::string_view text, size_t at)
{
  while ((at = text.find ('"', at)) != std::string_view::npos)
    {
      if ((at - text.find_last_not_of ('\\', at - 1)) % 2 == 1)
        return at + 1;
      at++;
    }
  return std::string_view::npos;
}

/* simdjson reserves 14 times a record's size, and what makes records huge is base64. So long values
 * that need no decoding are set aside, and the rest is parsed with empty strings in their place. */
std::string
lift_strings (DwJsonParser *self, std::string_view text)
{
  std::string rest;
  size_t copied = 0;
  size_t end = 0;

  for (size_t ordinal = 0, open; (open = text.find ('"', end)) != std::string_view::npos; ordinal++)
    {
      end = find_string_end (text, open + 1);
      if (end == std::string_view::npos)
        break;

      const std::string_view content = text.substr (open + 1, end - open - 2);

      if (content.size () < MIN_LIFTED_LENGTH || end == text.size () ||
          std::string_view (",]}").find (text[end]) == std::string_view::npos ||
          content.find ('\\') != std::string_view::npos || !simdjson::validate_utf8 (content))
        continue;

      self->lifted.push_back ({ ordinal, std::string (content) });
      rest.append (text.substr (copied, open + 1 - copied));
      copied = end - 1;
    }
  return copied > 0 ? rest.append (text.substr (copied)) : rest;
}

void
put_back_strings (DwJsonParser *self)
{
  auto next = self->lifted.begin ();
  size_t ordinal = 0;

  for (auto value = self->values.begin ();
       value != self->values.end () && next != self->lifted.end (); ++value)
    {
      ordinal += value->key != nullptr ? 1 : 0;
      if (value->type != DW_JSON_STRING || ordinal++ != next->ordinal)
        continue;

      blank_nuls (next->text);
      value->string = next->text.c_str ();
      value->length = static_cast<guint32> (next->text.size ());
      ++next;
    }
}

simdjson::error_code
parse (DwJsonParser *self, const char *text, size_t length, bool is_padded)
{
  self->values.clear ();
  self->lifted.clear ();
  try
    {
      const std::string rest =
          length >= MIN_SIZE_TO_LIFT ? lift_strings (self, { text, length }) : "";
      simdjson::dom::element root;
      const simdjson::error_code code =
          (rest.empty () ? self->parser.parse (text, length, !is_padded)
                         : self->parser.parse (rest.data (), rest.size (), true))
              .get (root);

      if (code != simdjson::SUCCESS)
        return code;

      flatten (self->values, root, {});
      put_back_strings (self);
    }
  catch (const std::bad_alloc &)
    {
      return simdjson::MEMALLOC;
    }
  return simdjson::SUCCESS;
}

void
set_error (GError **error, simdjson::error_code code)
{
  if (code == simdjson::DEPTH_ERROR)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                 _ ("nested more than %d levels deep"), DW_JSON_MAX_DEPTH);
  else if (code == simdjson::MEMALLOC || code == simdjson::CAPACITY)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                         _ ("too large for the available memory"));
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("not valid JSON (%s)"),
                 simdjson::error_message (code));
}

const DwJson *
parse_or_mend (DwJsonParser *self, const char *text, size_t size, bool is_padded, GError **error)
{
  if (size >= 3 && memcmp (text, DW_BYTE_ORDER_MARK, 3) == 0)
    {
      text += 3;
      size -= 3;
    }

  simdjson::error_code code = parse (self, text, size, is_padded);

  if (code == simdjson::UTF8_ERROR || code == simdjson::STRING_ERROR)
    {
      g_autofree char *mended = dw_json_mend (text, size);

      code = parse (self, mended, strlen (mended), false);
    }

  if (code != simdjson::SUCCESS)
    {
      set_error (error, code);
      return nullptr;
    }
  return self->values.data ();
}

} // namespace

DwJsonParser *
dw_json_parser_new (void)
{
  return new DwJsonParser ();
}

void
dw_json_parser_free (DwJsonParser *self)
{
  delete self;
}

const DwJson *
dw_json_parser_parse (DwJsonParser *self, const char *text, gssize length, GError **error)
{
  return parse_or_mend (self, text, length < 0 ? strlen (text) : static_cast<size_t> (length),
                        false, error);
}

const DwJson *
dw_json_parser_parse_padded (DwJsonParser *self, const char *text, gsize length, GError **error)
{
  return parse_or_mend (self, text, length, true, error);
}
