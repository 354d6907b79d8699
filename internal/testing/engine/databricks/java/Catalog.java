import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.*;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.parquet.ParquetTable;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Unity Catalog, in memory. */
public final class Catalog implements StagingTableCatalog, SupportsNamespaces {
    static final Map<Name, Version> TABLES = new ConcurrentHashMap<>();

    private static final Set<String> SCHEMAS = ConcurrentHashMap.newKeySet();
    private static final Pattern DATE_OF = Pattern.compile("CAST\\(`?(\\w+)`? AS DATE\\)");

    private String catalog;

    static Version find(String catalog, Identifier identifier) throws NoSuchTableException {
        var name = Name.of(catalog, identifier);
        Version table = name.schema().equals("information_schema") ? InformationSchema.findView(name) : TABLES.get(name);
        if (table == null) {
            throw new NoSuchTableException(identifier);
        }
        return table;
    }

    @Override
    public void initialize(String name, CaseInsensitiveStringMap options) {
        catalog = name;
    }

    @Override
    public String name() {
        return catalog;
    }

    @Override
    public String[] defaultNamespace() {
        return new String[] {"default"};
    }

    @Override
    public Set<TableCatalogCapability> capabilities() {
        return Set.of(TableCatalogCapability.SUPPORTS_CREATE_TABLE_WITH_GENERATED_COLUMNS);
    }

    @Override
    public Table loadTable(Identifier identifier) throws NoSuchTableException {
        Version table = find(catalog, identifier);
        if (!"parquet".equals(table.properties().get(TableCatalog.PROP_PROVIDER))) {
            return new Snapshot(table, Snapshot.Mode.EXISTING);
        }
        // Plain files, for timing: they can be read and appended to, and nothing is checked.
        var paths = CollectionConverters.asScala(List.of(table.properties().get(TableCatalog.PROP_LOCATION))).toSeq();
        return new ParquetTable(identifier.name(), SparkSession.active(), CaseInsensitiveStringMap.empty(), paths,
                Option.apply(table.schema()), ParquetFileFormat.class);
    }

    @Override
    public Table createTable(Identifier identifier, TableInfo info) throws NoSuchNamespaceException {
        StagedTable table = stageCreate(identifier, info);
        table.commitStagedChanges();
        return table;
    }

    @Override
    public StagedTable stageCreate(Identifier identifier, TableInfo info) throws NoSuchNamespaceException {
        return new Snapshot(define(identifier, info), Snapshot.Mode.CREATE);
    }

    @Override
    public StagedTable stageCreateOrReplace(Identifier identifier, TableInfo info) throws NoSuchNamespaceException {
        return new Snapshot(define(identifier, info), Snapshot.Mode.REPLACE);
    }

    private Version define(Identifier identifier, TableInfo info) throws NoSuchNamespaceException {
        loadNamespaceMetadata(identifier.namespace());
        var schema = new StructType();
        Map<String, String> generated = new HashMap<>();
        for (Column column : info.columns()) {
            schema = schema.add(column.name(), column.dataType(), column.nullable());
            if (column.generationExpression() != null) {
                generated.put(column.name(), DATE_OF.matcher(column.generationExpression()).replaceFirst("$1"));
            }
        }
        var partitions = Arrays.stream(info.partitions()).map(by -> by.references()[0].fieldNames()[0]).toList();
        return Version.empty(Name.of(catalog, identifier), schema, generated, partitions, info.properties());
    }

    @Override
    public Table alterTable(Identifier identifier, TableChange... changes) throws NoSuchTableException {
        var all = CollectionConverters.asScala(List.of(changes)).toSeq();
        for (TableChange change : changes) {
            if (change instanceof TableChange.AddColumn added && !added.isNullable()) {
                throw new SqlError("DELTA_UNSUPPORTED_NOT_NULL", "0AKDC", "An added column cannot be NOT NULL.");
            }
        }
        TABLES.computeIfPresent(Name.of(catalog, identifier), (name, table) -> {
            if (table.streaming()) {
                throw new SqlError("STREAMING_TABLE_OPERATION_NOT_ALLOWED.INVALID_ALTER", "42601", "Its pipeline defines this table.");
            }
            return table.altered(CatalogV2Util.applySchemaChanges(table.schema(), all, Option.empty(), "ALTER TABLE"),
                    CatalogV2Util.applyPropertiesChanges(table.properties(), all));
        });
        return loadTable(identifier);
    }

    @Override
    public boolean dropTable(Identifier identifier) {
        return TABLES.remove(Name.of(catalog, identifier)) != null;
    }

    @Override
    public Map<String, String> loadNamespaceMetadata(String[] namespace) throws NoSuchNamespaceException {
        if (!SCHEMAS.contains(schemaKey(namespace))) {
            throw new NoSuchNamespaceException(namespace);
        }
        return Map.of();
    }

    @Override
    public void createNamespace(String[] namespace, Map<String, String> metadata) {
        SCHEMAS.add(schemaKey(namespace));
    }

    @Override
    public boolean dropNamespace(String[] namespace, boolean cascade) {
        TABLES.keySet().removeIf(name -> schemaKey(namespace).equals(name.catalog() + "." + name.schema()));
        return SCHEMAS.remove(schemaKey(namespace));
    }

    private String schemaKey(String[] namespace) {
        return Name.fold(catalog + "." + String.join(".", namespace));
    }

    @Override
    public Identifier[] listTables(String[] namespace) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void renameTable(Identifier from, Identifier to) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String[][] listNamespaces() {
        throw new UnsupportedOperationException();
    }

    @Override
    public String[][] listNamespaces(String[] namespace) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void alterNamespace(String[] namespace, NamespaceChange... changes) {
        throw new UnsupportedOperationException();
    }
}
