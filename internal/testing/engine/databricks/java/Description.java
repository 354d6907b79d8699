import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableOrView;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.command.DescribeRelationJsonCommand;
import org.apache.spark.sql.types.VarcharType;
import scala.jdk.javaapi.CollectionConverters;

/** DESCRIBE AS JSON, which Spark runs only in its own catalog. It wants a three-part name. */
final class Description {
    /** Spark itself spells the columns, as those of a view with the same types. */
    static Dataset<Row> of(SparkSession spark, DescribeRelationJsonCommand command) throws Exception {
        var name = CollectionConverters.asJava(((UnresolvedTableOrView) command.child()).multipartIdentifier());
        Version table = Catalog.find(name.get(0), Identifier.of(new String[] {name.get(1)}, name.get(2)));

        if (table.properties().containsKey("test.rejectDescribeAsJson")) {
            throw new SqlError("UNSUPPORTED_FEATURE.DESC_JSON_TABLE_TYPE", "0A000", "DESCRIBE AS JSON is not supported for this table type.");
        }
        var schema = table.catalogSchema();

        String view = "described_" + UUID.randomUUID().toString().replace("-", "");
        spark.createDataFrame(new ArrayList<Row>(), CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema)).createTempView(view);
        String ofView = spark.sql("DESCRIBE EXTENDED " + view + " AS JSON").first().getString(0);
        spark.sessionState().catalog().dropTempView(view);

        ObjectNode description = Server.JSON.createObjectNode()
                .put("catalog_name", table.name().catalog())
                .put("schema_name", table.name().schema())
                .put("table_name", table.name().table())
                .put("type", table.type())
                .put("location", table.location() == null ? "s3://metastore/tables/" + view : table.location())
                .put("comment", table.properties().get("comment"));
        description.set("columns", Server.JSON.readTree(ofView).get("columns"));
        for (int i = 0; i < schema.size(); i++) {
            if (schema.fields()[i].dataType() instanceof VarcharType limited) { // a view has no such type
                description.withObject("/columns/" + i).putObject("type").put("name", "varchar").put("length", limited.length());
            }
        }
        description.set("partition_columns", Server.JSON.valueToTree(table.partitions()));
        return spark.createDataset(List.of(description.toString()), Encoders.STRING()).toDF("json_metadata");
    }
}
