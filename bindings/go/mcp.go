package sig

// #include <sig.h>
import "C"

// MCPOptions are the options of [NewMCPTools].
type MCPOptions struct {
	// TrustAnnotations turns the server's annotations into effects. Set it only for a server that you trust.
	TrustAnnotations bool
	// Access, if set, is that of every tool. By default a trusted read-only tool gets [AccessRead], and the rest get
	// [AccessWrite].
	Access *Access
	// Prefix is put before each name, which is also made fit for every provider.
	Prefix string
}

// MCPTools is the tools of one MCP server, loaded page by page, to be registered as a source.
type MCPTools struct {
	handle handle[*C.sig_mcp_tools]
}

// NewMCPTools returns an empty list of tools.
func NewMCPTools(options *MCPOptions) (*MCPTools, error) {
	given := orZero(options)
	return get(func(f *frame) *MCPTools {
		native := C.sig_mcp_options{
			struct_size:       C.sizeof_sig_mcp_options,
			trust_annotations: C.bool(given.TrustAnnotations),
			access:            C.sig_access(orZero(given.Access)),
			has_access:        given.Access != nil,
			prefix:            str(given.Prefix, f),
		}
		var out *C.sig_mcp_tools
		f.check(C.sig_mcp_tools_new(&native, &out, &f.detail))
		m := new(MCPTools)
		m.handle.open(out, func(out *C.sig_mcp_tools) { C.sig_mcp_tools_free(out) })
		return m
	})
}

// Close frees the list.
func (m *MCPTools) Close() error {
	if m != nil {
		m.handle.close()
	}
	return nil
}

func (m *MCPTools) in(f *frame) *C.sig_mcp_tools {
	if m == nil {
		f.fail(ErrInvalidArgument, "the MCP tool list is nil")
		return nil
	}
	return m.handle.borrow(f, "MCP tool list")
}

// AddPage loads one tools/list result, wholly or not at all. If more is true, ask the server for the page at cursor,
// which may be empty.
func (m *MCPTools) AddPage(json []byte) (cursor string, more bool, err error) {
	cursor, err = get(func(f *frame) string {
		var out *C.sig_text
		f.check(C.sig_mcp_tools_add_page(m.in(f), lendBytes(json), &out, &f.detail))
		more = out != nil
		return takeText(out, goString)
	})
	return cursor, more, err
}

// Declarations returns the tools loaded so far.
func (m *MCPTools) Declarations() ([]Declaration, error) {
	return get(func(f *frame) []Declaration {
		var list *C.sig_list
		f.check(C.sig_mcp_tools_declarations(m.in(f), &list, &f.detail))
		return takeList(list, func(i C.size_t) Declaration {
			declaration := C.sig_declaration{struct_size: C.sizeof_sig_declaration}
			f.check(C.sig_list_declaration(list, i, &declaration, &f.detail))
			return goDeclaration(declaration)
		})
	})
}

// OriginalName returns the name by which the server knows a loaded tool, or [ErrNotFound].
func (m *MCPTools) OriginalName(name string) (string, error) {
	return get(func(f *frame) string {
		var out *C.sig_text
		f.check(C.sig_mcp_tools_original_name(m.in(f), lendString(name), &out, &f.detail))
		return takeText(out, goString)
	})
}

// ParseMCPResult reads a server's tools/call result, ready to complete a call with. To redact it, edit its Text.
func ParseMCPResult(json []byte) (Result, error) {
	return get(func(f *frame) Result {
		var list *C.sig_list
		f.check(C.sig_mcp_parse_result(lendBytes(json), &list, &f.detail))
		defer C.sig_list_free(list)
		result := C.sig_result{struct_size: C.sizeof_sig_result}
		f.check(C.sig_list_result(list, 0, &result, &f.detail))
		parsed := goResult(result)
		rememberParsedText(parsed.Parts, result.text_hash)
		return parsed
	})
}
