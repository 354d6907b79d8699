import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.connector.write.*;
import org.apache.spark.sql.types.StructType;

/** Gathers the rows that Spark's tasks write, and hands them over once all have succeeded. */
record Collector(StructType schema, Consumer<List<UnsafeRow>> deliver, Consumer<List<UnsafeRow>> replace)
        implements SupportsTruncate, Write, BatchWrite {

    private record Written(List<UnsafeRow> rows) implements WriterCommitMessage {}

    private record Task(StructType schema, UnsafeProjection pack, List<UnsafeRow> rows) implements DataWriter<InternalRow> {
        @Override
        public void write(InternalRow row) {
            // UPDATE, DELETE and MERGE put a column of their own first.
            int first = row.numFields() - schema.size();
            Object[] values = new Object[schema.size()];
            Arrays.setAll(values, i -> row.isNullAt(first + i) ? null : row.get(first + i, schema.fields()[i].dataType()));
            rows.add(pack.apply(new GenericInternalRow(values)).copy());
        }

        @Override
        public WriterCommitMessage commit() {
            return new Written(rows);
        }

        @Override
        public void abort() {}

        @Override
        public void close() {}
    }

    @Override
    public WriteBuilder truncate() {
        return new Collector(schema, replace, replace);
    }

    @Override
    public Write build() {
        return this;
    }

    @Override
    public BatchWrite toBatch() {
        return this;
    }

    @Override
    public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
        StructType sent = schema; // so that tasks are sent the schema, and not the table
        return (partition, task) -> new Task(sent, UnsafeProjection.create(sent), new ArrayList<>());
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {
        deliver.accept(Arrays.stream(messages).flatMap(message -> ((Written) message).rows().stream()).toList());
    }

    @Override
    public void abort(WriterCommitMessage[] messages) {}
}
