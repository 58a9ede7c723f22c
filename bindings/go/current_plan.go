package sig

// #include <sig.h>
import "C"

import (
	"reflect"
	"slices"
	"sync"
)

// planCopy is as much of a round's plan as has been read. It outlives the native round. A plan changes in two ways only:
// calls are added, and held calls are decided. What has been handed out of it is never written again.
type planCopy struct {
	mu    sync.Mutex
	calls []PlannedCall
	held  []int
	// batches are those of the first batchedCalls calls.
	batches      []Batch
	batchedCalls C.size_t
}

// Call returns the call at index, as it is planned now.
func (r *Round) Call(index int) (PlannedCall, error) {
	return get(func(f *frame) PlannedCall { return f.plannedCall(r.in(f), index) })
}

// Calls returns the calls so far in the order given, each with its decision. It works after Close too. The slice is
// shared: do not change it.
func (r *Round) Calls() []PlannedCall {
	return readPlan(r, (*planCopy).updateCalls, func(p *planCopy) []PlannedCall { return slices.Clip(p.calls) })
}

// Batches returns the calls so far that run or are held, in the order to run them. It works after Close too. The slice
// is shared: do not change it.
func (r *Round) Batches() []Batch {
	return readPlan(r, (*planCopy).updateBatches, func(p *planCopy) []Batch { return p.batches })
}

func (r *Round) heldCalls() []int {
	return readPlan(r, (*planCopy).updateCalls, func(p *planCopy) []int { return slices.Clone(p.held) })
}

// readPlan reads the copy of the plan, which it first updates unless the round is closed.
func readPlan[T any](r *Round, update func(*planCopy, *frame, *C.sig_round), read func(*planCopy) T) T {
	f := new(frame)
	defer f.end() // This may free the round and close its tools, so the lock is let go first.
	native := r.in(f)
	r.plan.mu.Lock()
	defer r.plan.mu.Unlock()
	if !f.failed() {
		update(&r.plan, f, native)
	}
	return read(&r.plan)
}

func (p *planCopy) updateCalls(f *frame, round *C.sig_round) {
	isShared := true
	p.held = slices.DeleteFunc(p.held, func(index int) bool {
		call := f.plannedCall(round, index)
		if !reflect.DeepEqual(call, p.calls[index]) {
			if isShared {
				p.calls, isShared = slices.Clone(p.calls), false
			}
			p.calls[index] = call
		}
		return !call.Held
	})
	count := int(C.sig_round_count(round))
	p.calls = slices.Grow(p.calls, count-len(p.calls))
	for index := len(p.calls); index < count; index++ {
		p.calls = append(p.calls, f.plannedCall(round, index))
		if p.calls[index].Held {
			p.held = append(p.held, index)
		}
	}
}

func (p *planCopy) updateBatches(f *frame, round *C.sig_round) {
	if count := C.sig_round_count(round); count != p.batchedCalls {
		p.batchedCalls = count
		p.batches = collect(C.sig_round_batch_count(round), func(i C.size_t) Batch {
			batch := C.sig_batch{struct_size: C.sizeof_sig_batch}
			f.check(C.sig_round_batch(round, i, &batch, &f.detail))
			return goBatch(&batch)
		})
	}
}

func (f *frame) plannedCall(round *C.sig_round, index int) PlannedCall {
	call := C.sig_planned_call{struct_size: C.sizeof_sig_planned_call}
	f.check(C.sig_round_call(round, f.size("index", index), &call, &f.detail))
	return goPlannedCall(call)
}
