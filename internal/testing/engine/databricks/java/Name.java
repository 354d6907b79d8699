import java.util.Locale;
import org.apache.spark.sql.connector.catalog.Identifier;

/** A table's name, in lower case as Unity Catalog keeps it. */
record Name(String catalog, String schema, String table) {
    static Name of(String catalog, Identifier identifier) {
        return new Name(fold(catalog), fold(String.join(".", identifier.namespace())), fold(identifier.name()));
    }

    static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
