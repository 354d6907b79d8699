import java.util.Locale;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.InSubquery;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;

/** Refuses functions and subquery shapes that Spark would run but Databricks does not document. */
final class Documented {
    private enum Context { QUERY, LAMBDA, CHANGE, SUBQUERY_OF_CHANGE }

    static void check(Object plan, Set<String> functions) {
        walk(plan, Context.QUERY, functions);
    }

    private static void walk(Object node, Context context, Set<String> functions) {
        if (node instanceof UnresolvedFunction call && !call.isInternal()) {
            String name = call.nameParts().mkString(".").toLowerCase(Locale.ROOT);
            if (!functions.contains(name)) {
                throw new SqlError("UNRESOLVED_ROUTINE", "42883", name + " is not in functions.txt.");
            }
        } else if (node instanceof LambdaFunction) {
            context = Context.LAMBDA;
        } else if (node instanceof DeleteFromTable || node instanceof UpdateTable) {
            context = Context.CHANGE;
        } else if (node instanceof MergeIntoTable merge) {
            walk(merge.sourceTable(), Context.QUERY, functions);
            for (Object clause : new Object[] {merge.mergeCondition(), merge.matchedActions(), merge.notMatchedActions()}) {
                walk(clause, Context.SUBQUERY_OF_CHANGE, functions);
            }
            return;
        } else if (node instanceof InSubquery in && context == Context.CHANGE && in.values().size() > 1) {
            throw new SqlError("DELTA_UNSUPPORTED_MULTI_COL_IN_PREDICATE", "0AKDC", "IN takes one column here.");
        } else if (node instanceof SubqueryExpression) {
            context = enterSubquery(context);
        }

        scala.collection.Iterator<?> parts = scala.collection.Iterator$.MODULE$.empty();
        if (node instanceof scala.collection.Iterable<?> items) {
            parts = items.iterator();
        } else if (node instanceof scala.Product product) {
            parts = product.productIterator();
        }
        while (parts.hasNext()) {
            walk(parts.next(), context, functions);
        }
    }

    private static Context enterSubquery(Context context) {
        return switch (context) {
            case QUERY -> Context.QUERY;
            case CHANGE -> Context.SUBQUERY_OF_CHANGE;
            case SUBQUERY_OF_CHANGE -> throw new SqlError("DELTA_UNSUPPORTED_NESTED_SUBQUERY", "0AKDC",
                    "A subquery cannot be nested in UPDATE or DELETE, nor stand in MERGE's clauses.");
            case LAMBDA -> throw new SqlError("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION", "0A000",
                    "A lambda cannot hold a subquery.");
        };
    }
}
