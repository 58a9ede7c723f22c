package guard

import (
	"encoding/binary"
	"math"
	"time"
	"unsafe"

	"libsig.example/sig/guard/internal/core"
)

// instance is one running copy of the core, for one goroutine at a time. All its memory is one Go slice, so the garbage
// collector frees it. bindings/wasm/src/lib.rs describes how the core is called.
type instance struct {
	module *core.Module
	memory *[]byte
	// record is the address of the last answer.
	record uint32
	// trap is set once the core has trapped, after which it is not called again.
	trap error
}

type clock struct{}

func (clock) Xnow_ms() float64 { return float64(time.Now().UnixMilli()) }

func newInstance() *instance {
	module := core.New(clock{})
	return &instance{module: module, memory: module.Xmemory().Slice(), record: uint32(module.Xstart())}
}

// answer is what a call gave. Its text lies in the instance's memory, and lasts until the next call.
type answer struct {
	number uint64
	text   []byte
}

// call writes texts into the core's input, and runs export, which gets their size and returns a status.
func (i *instance) call(export func(size int32) int32, texts ...[]byte) (_ answer, err error) {
	if i.trap != nil {
		return answer{}, i.trap
	}
	defer func() {
		// In the translated code, a trap is a panic.
		if cause := recover(); cause != nil {
			i.trap = newError(ErrInternal, "libsig has a defect, or ran out of memory: %v", cause)
			err = i.trap
		}
	}()
	size, err := i.write(texts)
	if err != nil {
		return answer{}, err
	}
	status := export(size)

	record := (*i.memory)[i.record:]
	number := binary.LittleEndian.Uint64(record)
	text := (*i.memory)[binary.LittleEndian.Uint32(record[8:]):][:binary.LittleEndian.Uint32(record[12:])]
	if status != 0 {
		// No offset is the largest number, which becomes -1.
		return answer{}, &Error{Kind: ErrorKind(status), Message: string(text), Offset: int(number)}
	}
	return answer{number, text}, nil
}

func (i *instance) write(texts [][]byte) (int32, error) {
	const lengthBytes = 4
	var size int64
	for _, text := range texts {
		size += lengthBytes + int64(len(text))
	}
	var address uint32
	if size <= math.MaxInt32 {
		address = uint32(i.module.Xinput(int32(size)))
	}
	if address == 0 {
		return 0, newError(ErrLimit, "the input has %d bytes, which is more than libsig's memory can hold", size)
	}
	input := (*i.memory)[address:]
	for _, text := range texts {
		binary.LittleEndian.PutUint32(input, uint32(len(text)))
		input = input[lengthBytes+copy(input[lengthBytes:], text):]
	}
	return int32(size), nil
}

// spareBytes is how far an instance may grow before it is replaced. Its memory never shrinks, so one huge result would
// otherwise be paid for as long as the instance lives.
const spareBytes = 4 << 20

func (i *instance) size() int { return len(*i.memory) }

// lend returns the bytes of a string without a copy. They are only read.
func lend(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
