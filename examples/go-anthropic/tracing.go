package main

import (
	"context"
	"io"
	"time"

	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	// Later versions of this package leave out the GenAI conventions.
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"
)

const spansFile = "spans.jsonl"

// newTracer writes each span as it ends. A batch of spans would be lost when the process is killed.
func newTracer(out io.Writer) (trace.Tracer, error) {
	exporter, err := stdouttrace.New(stdouttrace.WithWriter(out))
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter))
	return provider.Tracer("libsig.example/go-anthropic", trace.WithSchemaURL(semconv.SchemaURL)), nil
}

// traceCall records a call that has just ended. A span begun at its start could not be ended by another process.
func traceCall(tracer trace.Tracer, id, tool, status string, timedOut bool, duration time.Duration) {
	end, operation := time.Now(), semconv.GenAIOperationNameExecuteTool
	name, start := operation.Value.AsString()+" "+tool, end.Add(-duration)
	_, span := tracer.Start(context.Background(), name, trace.WithTimestamp(start), trace.WithAttributes(
		operation, semconv.GenAIToolName(tool), semconv.GenAIToolCallID(id), semconv.GenAIToolType("function")))
	if timedOut {
		status = "timeout"
	}
	if status != "ok" {
		span.SetAttributes(semconv.ErrorTypeKey.String(status))
		span.SetStatus(codes.Error, "")
	}
	span.End(trace.WithTimestamp(end))
}
