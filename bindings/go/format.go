package sig

// #include <sig.h>
import "C"

import "encoding/json"

// Format is the JSON in which a provider's API speaks of tools. Zero is not a format.
type Format int32

const (
	// FormatOpenAIChat is OpenAI's Chat Completions, and the servers that copy it.
	FormatOpenAIChat Format = C.LIBSIG_FORMAT_OPENAI_CHAT
	// FormatOpenAIResponses is OpenAI's Responses.
	FormatOpenAIResponses Format = C.LIBSIG_FORMAT_OPENAI_RESPONSES
	// FormatAnthropic is Anthropic's Messages.
	FormatAnthropic Format = C.LIBSIG_FORMAT_ANTHROPIC
	// FormatGemini is Gemini's generateContent.
	FormatGemini Format = C.LIBSIG_FORMAT_GEMINI
	// FormatMCP is the Model Context Protocol, as a server speaks it. A client uses [MCPTools] and [ParseMCPResult].
	FormatMCP Format = C.LIBSIG_FORMAT_MCP
	// FormatBedrockConverse is Amazon Bedrock's Converse. Its list of tools is the value of "toolConfig.tools".
	FormatBedrockConverse Format = C.LIBSIG_FORMAT_BEDROCK_CONVERSE
)

var formatNames = names[Format]{
	FormatOpenAIChat: "openai_chat", FormatOpenAIResponses: "openai_responses", FormatAnthropic: "anthropic",
	FormatGemini: "gemini", FormatMCP: "mcp", FormatBedrockConverse: "bedrock_converse",
}

func (format Format) String() string { return formatNames.of(format) }

// RenderOptions override a provider's limits: 0 is the provider's own, and [Off] is none.
type RenderOptions struct {
	MaxTools      uint32
	MaxNameLength uint32
}

// ResultOptions say how results are rendered for a server that differs from its format's own provider.
type ResultOptions struct {
	// NoticeInResult puts the notice inside the last result, between <libsig_notice> tags, for a server that refuses a
	// user's message after a tool's. Anthropic's and Bedrock's formats always do.
	NoticeInResult bool
	// MaxImageBytes is the most bytes of one image, before base64: 0 is the provider's own limit, and [Off] is none.
	MaxImageBytes uint32
}

// RenderedTools is a view's tools in a provider's format.
type RenderedTools struct {
	// JSON is the value of a request's "tools" field, or for MCP a tools/list result.
	JSON    json.RawMessage
	Omitted []Omitted
}

// Omitted is a tool that was left out of a rendered list, because the provider would have rejected the whole request.
type Omitted struct {
	Tool   string
	Reason string
}

// RenderTools renders a view's tools, sorted by name. The same tools always give the same bytes.
func (format Format) RenderTools(view *View, options *RenderOptions) (RenderedTools, error) {
	given := orZero(options)
	return get(func(f *frame) RenderedTools {
		native := C.sig_render_options{
			struct_size:     C.sizeof_sig_render_options,
			max_tools:       C.uint32_t(given.MaxTools),
			max_name_length: C.uint32_t(given.MaxNameLength),
		}
		var text *C.sig_text
		var list *C.sig_list
		f.check(C.sig_format_render_tools(C.sig_format(format), view.in(f), &native, &text, &list, &f.detail))
		return RenderedTools{
			JSON: takeText(text, goBytes),
			Omitted: takeList(list, func(i C.size_t) Omitted {
				omitted := C.sig_omitted{struct_size: C.sizeof_sig_omitted}
				f.check(C.sig_list_omitted(list, i, &omitted, &f.detail))
				return Omitted{Tool: goString(omitted.tool), Reason: goString(omitted.reason)}
			}),
		}
	})
}

// ParseCalls reads the calls of one model response, with their argument text untouched. It takes a whole response, one
// message, its list of blocks, items or parts, or one of those; for MCP, a tools/call request or its params. An API
// error or JSON of another shape is [ErrFormat].
func (format Format) ParseCalls(response []byte) ([]Call, error) {
	return get(func(f *frame) []Call {
		var list *C.sig_list
		f.check(C.sig_format_parse_calls(C.sig_format(format), lendBytes(response), &list, &f.detail))
		defer C.sig_list_free(list)
		var first *C.sig_call
		if !f.check(C.sig_list_calls(list, &first, &f.detail)) {
			return nil
		}
		return goSlice(first, C.sig_list_count(list), goCall)
	})
}

// RenderResults renders the JSON array of messages or items to append after the model's own turn: one result for each
// call, and the notice. For MCP it holds one tools/call result for each call.
//
// A result that you replace in the outcome changes only what is rendered. To keep a secret out of the history and
// snapshots too, redact it in the Rewriter of [Hooks].
func (format Format) RenderResults(outcome *Outcome) (json.RawMessage, error) {
	return format.RenderResultsWith(outcome, nil)
}

// RenderResultsWith is [Format.RenderResults] with options.
func (format Format) RenderResultsWith(outcome *Outcome, options *ResultOptions) (json.RawMessage, error) {
	if outcome == nil {
		return nil, newError(ErrInvalidArgument, "the outcome is nil")
	}
	if len(outcome.Results) != len(outcome.Calls) {
		return nil, newError(ErrInvalidArgument, "the outcome must have one result for each call")
	}
	return get(func(f *frame) json.RawMessage {
		calls, count := array(f, outcome.Calls, func(call PlannedCall, f *frame) C.sig_call {
			return Call{ID: call.ID, Tool: call.Invocation.Tool, Custom: call.Custom, Envelope: call.Envelope}.native(f)
		})
		results, _ := array(f, outcome.Results, Result.native)
		notice := lendString(outcome.Notice)
		native := C.sig_result_options{
			struct_size:      C.sizeof_sig_result_options,
			notice_in_result: C.bool(orZero(options).NoticeInResult),
			max_image_bytes:  C.uint32_t(orZero(options).MaxImageBytes),
		}
		var out *C.sig_text
		f.check(C.sig_format_render_results_of_with(
			C.sig_format(format), calls, results, count, notice, &native, &out, &f.detail))
		return takeText(out, goBytes)
	})
}

// Block returns a part that this format sends as it is: the JSON of one of the provider's own blocks, or of a list of
// them. A block {"result_fields": {...}} sets those fields on the result itself.
func (format Format) Block(json []byte) Part {
	return Part{Data: json, MediaType: goString(C.sig_format_block_media_type(C.sig_format(format)))}
}
