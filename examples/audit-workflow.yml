# A GitHub Actions workflow: copy it to .github/workflows/. It fails a pull request whose answers
# are under 85% supported, or worse beyond chance than the verdicts in evals/baseline.jsonl.
# Make that file once, and again for each release: entails audit answers.jsonl -o evals/baseline.jsonl
name: Audit answers
on: pull_request
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    env:
      ENTAILS_MODEL: base # The same as for the baseline.
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/entails
          key: entails-${{ env.ENTAILS_MODEL }}-${{ hashFiles('requirements.txt') }}
      - run: pip install -r requirements.txt # Yours, with entails pinned in it.
      - run: python evals/answer_questions.py > answers.jsonl # Yours: a row for each answer.
      - run: >
          entails audit answers.jsonl --baseline evals/baseline.jsonl
          --fail-under 0.85 --max-abstained 0.2
          --markdown "$GITHUB_STEP_SUMMARY" --junit audit.xml --html audit.html
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: audit
          path: audit.*
