import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.regex.*;

/** Reads lines of pattern, text and perhaps a replacement, each in Base64, and prints what Java makes of them. */
public class Oracle {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        PrintWriter out = new PrintWriter(System.out);
        for (String line; (line = in.readLine()) != null; ) {
            String[] fields = line.split(" ", -1);
            String answer;
            try {
                Matcher matcher = Pattern.compile(decode(fields[0])).matcher(decode(fields[1]));
                answer = fields.length > 2 ? matcher.replaceAll(decode(fields[2])) : String.valueOf(matcher.find());
            } catch (RuntimeException e) {
                answer = "error";
            }
            out.println(Base64.getEncoder().encodeToString(answer.getBytes(StandardCharsets.UTF_8)));
        }
        out.flush();
    }

    static String decode(String field) {
        return new String(Base64.getDecoder().decode(field), StandardCharsets.UTF_8);
    }
}
