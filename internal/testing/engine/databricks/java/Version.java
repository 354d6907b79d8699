import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * One immutable version of a table.
 *
 * @param generated for each generated column, the timestamp column whose date it is
 * @param metadata is replaced by every change of columns or properties
 * @param rewrites counts the UPDATE, DELETE and MERGE statements that have changed rows
 */
record Version(Name name, StructType schema, Map<String, String> generated, List<String> partitions,
        Map<String, String> properties, List<UnsafeRow> rows, Object metadata, int rewrites) {

    static Version empty(Name name, StructType schema, Map<String, String> generated, List<String> partitions,
            Map<String, String> properties) {
        return new Version(name, schema, generated, partitions, properties, List.of(), new Object(), 0);
    }

    boolean streaming() {
        return properties.containsKey("pipelines.pipelineId");
    }

    /** The property test.location makes a table external. No storage is contacted. */
    String location() {
        return properties.get("test.location");
    }

    String type() {
        return streaming() ? "STREAMING_TABLE" : location() == null ? "MANAGED" : "EXTERNAL";
    }

    /** The catalog's copy of the schema, which the property test.catalogColumns makes stale. */
    StructType catalogSchema() {
        String columns = properties.get("test.catalogColumns");
        return columns == null ? schema : StructType.fromDDL(columns);
    }

    /** Delta evaluates a nested NOT NULL constraint on the field's path, so a NULL struct violates it too. */
    static void checkNotNull(InternalRow row, StructType struct, String prefix) {
        for (int i = 0; i < struct.size(); i++) {
            StructField field = struct.fields()[i];
            boolean isNull = row == null || row.isNullAt(i);
            if (isNull && !field.nullable()) {
                throw new SqlError("DELTA_NOT_NULL_CONSTRAINT_VIOLATED", "23502", "NULL in column " + prefix + field.name() + ".");
            }
            if (field.dataType() instanceof StructType nested) {
                checkNotNull(isNull ? null : row.getStruct(i, nested.size()), nested, prefix + field.name() + ".");
            }
        }
    }

    Version withRows(List<UnsafeRow> newRows, int newRewrites) {
        return new Version(name, schema, generated, partitions, properties, newRows, metadata, newRewrites);
    }

    Version altered(StructType newSchema, Map<String, String> newProperties) {
        var pack = UnsafeProjection.create(newSchema);
        var widened = rows.stream().map(row -> pack.apply((InternalRow) widen(row, schema, newSchema)).copy()).toList();
        return new Version(name, newSchema, generated, partitions, newProperties, widened, new Object(), rewrites);
    }

    /** Fills in a written row's generated columns, or checks those that it gives. */
    void generate(UnsafeRow row) {
        generated.forEach((column, source) -> {
            int at = schema.fieldIndex(column);
            ZoneId zone = ZoneId.of(SQLConf.get().sessionLocalTimeZone());
            int day = DateTimeUtils.microsToDays(row.getLong(schema.fieldIndex(source)), zone);
            if (!row.isNullAt(at) && row.getInt(at) != day) {
                throw new SqlError("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", "23001", column + " is not the date of " + source + ".");
            }
            row.setInt(at, day);
        });
    }

    private static Object widen(Object value, DataType from, DataType to) {
        if (value == null) {
            return null;
        }
        if (from instanceof ArrayType old && to instanceof ArrayType array) {
            Object[] items = ((ArrayData) value).toObjectArray(old.elementType());
            return new GenericArrayData(Arrays.stream(items).map(item -> widen(item, old.elementType(), array.elementType())).toArray());
        }
        if (from instanceof StructType old && to instanceof StructType struct) {
            List<Object> values = new ArrayList<>();
            for (StructField field : struct.fields()) {
                int at = Arrays.asList(old.fieldNames()).indexOf(field.name());
                DataType was = at < 0 ? null : old.fields()[at].dataType();
                values.add(at < 0 ? null : widen(((InternalRow) value).get(at, was), was, field.dataType()));
            }
            return new GenericInternalRow(values.toArray());
        }
        return value;
    }
}
