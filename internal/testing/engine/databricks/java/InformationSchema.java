import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The views COLUMNS and TABLES of system.information_schema, with the columns that the driver reads. */
final class InformationSchema {
    /** Returns null for any other name. */
    static Version findView(Name view) {
        List<Object[]> rows = new ArrayList<>();
        if (view.equals(new Name("system", "information_schema", "tables"))) {
            Catalog.TABLES.forEach((name, table) -> rows.add(buildRow(name, table.type(), table.location(), table.properties().get("comment"))));
            return buildView(view, "table_type STRING, storage_path STRING, comment STRING", rows);
        }
        if (view.equals(new Name("system", "information_schema", "columns"))) {
            Catalog.TABLES.forEach((name, table) -> {
                StructField[] columns = table.catalogSchema().fields();
                for (int i = 0; i < columns.length; i++) {
                    int partitionIndex = table.partitions().indexOf(columns[i].name());
                    rows.add(buildRow(name, columns[i].name(), i, columns[i].nullable() ? "YES" : "NO",
                            columns[i].dataType().catalogString(), partitionIndex < 0 ? null : partitionIndex));
                }
            });
            return buildView(view, "column_name STRING, ordinal_position INT, is_nullable STRING, full_data_type STRING, partition_index INT", rows);
        }
        return null;
    }

    private static Object[] buildRow(Name name, Object... values) {
        return Stream.concat(Stream.of(name.catalog(), name.schema(), name.table()), Arrays.stream(values))
                .map(value -> value instanceof String text ? UTF8String.fromString(text) : value)
                .toArray();
    }

    private static Version buildView(Name view, String columns, List<Object[]> rows) {
        var schema = StructType.fromDDL("table_catalog STRING, table_schema STRING, table_name STRING, " + columns);
        var projection = UnsafeProjection.create(schema);
        var unsafeRows = rows.stream().map(row -> projection.apply(new GenericInternalRow(row)).copy()).toList();
        return Version.empty(view, schema, Map.of(), List.of(), Map.of()).withRows(unsafeRows, 0);
    }
}
