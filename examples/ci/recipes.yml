# A GitHub Actions workflow that tests a pull request's recipes and posts their SQL. It needs no warehouse credentials.
#
# Copy it to .github/workflows/ in a repository that has snowmend.yaml, recipes/, and columns.csv from "snowmend columns".
# Set DIALECT below, and the repository variables SNOWMEND_ARCHIVE_URL and SNOWMEND_ARCHIVE_SHA256 to those of a
# linux-amd64 archive from scripts/release.
name: Recipes

on:
  pull_request:
    paths: ["recipes/**", "schemas/**", snowmend.yaml, columns.csv]

permissions:
  contents: read
  pull-requests: write

env:
  DIALECT: bigquery

defaults:
  run:
    shell: bash # with pipefail

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Install snowmend
        env:
          ARCHIVE_URL: ${{ vars.SNOWMEND_ARCHIVE_URL }}
          ARCHIVE_SHA256: ${{ vars.SNOWMEND_ARCHIVE_SHA256 }}
        run: |
          mkdir "$RUNNER_TEMP/snowmend" && cd "$RUNNER_TEMP/snowmend"
          curl --fail --silent --show-error --location --output release.tar.gz "$ARCHIVE_URL"
          echo "$ARCHIVE_SHA256  release.tar.gz" | sha256sum --check
          tar -xzf release.tar.gz --strip-components=1
          pwd >> "$GITHUB_PATH"

      - name: Test the recipes
        run: snowmend test recipes --dialect "$DIALECT" | tee "$RUNNER_TEMP/test.txt"

      # The window is a placeholder that ends before any column export.
      - name: Write the comment
        run: |
          snowmend sql recipes --dialect "$DIALECT" --columns columns.csv --since 2020-01-01 --until 2020-01-02 > "$RUNNER_TEMP/recover.sql"
          cd "$RUNNER_TEMP"
          # No text can end an indented code block. A comment holds at most 65,536 characters.
          indent_lines() { awk -v limit="$2" '(size += length + 5) > limit { print "    (truncated)"; exit } { print "    " $0 }' "$1"; }
          {
            printf '### snowmend test\n\n'
            tail -n 20 test.txt > test-summary.txt
            indent_lines test-summary.txt 4000
            printf '\n<details><summary>The SQL, for a placeholder window. The artifact recover-sql has all of it.</summary>\n\n'
            indent_lines recover.sql 60000
            printf '\n</details>\n'
          } | tee comment.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v6
        with:
          name: recover-sql
          path: ${{ runner.temp }}/recover.sql

      # The token of a fork's pull request cannot comment, so the run's summary has the same text.
      - name: Post the comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST_URL: ${{ github.event.pull_request.html_url }}
        run: gh pr comment "$PULL_REQUEST_URL" --body-file "$RUNNER_TEMP/comment.md" --edit-last --create-if-none
