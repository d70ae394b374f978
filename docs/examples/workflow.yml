# Copy this to .github/workflows/wavefuzz.yml, and change `env` and the steps that build your tool.
# Set the repository variables WAVEFUZZ_REPOSITORY (OWNER/NAME) and WAVEFUZZ_REF (a tag or a commit).
name: wavefuzz

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  SUBJECT: plugin:./decoder.so
  PREVIOUS: plugin:./previous/decoder.so
  BASELINE: known.txt # committed with known.txt.rows.zst; at first, an empty file
  OPTIONS: --valid-only
  CPUS: gfx900
  FUZZ_SECONDS: 3600

jobs:
  wavefuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7

      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.WAVEFUZZ_REPOSITORY }}
          ref: ${{ vars.WAVEFUZZ_REF }}
          path: .wavefuzz

      - name: Build wavefuzz
        run: |
          .wavefuzz/run build
          cmake --install .wavefuzz/build --prefix "$RUNNER_TEMP/wavefuzz"
          echo "$RUNNER_TEMP/wavefuzz/bin" >>"$GITHUB_PATH"

      - name: Build your tool
        run: cc -shared -fPIC -I"$RUNNER_TEMP/wavefuzz/include/wavefuzz" decoder.c -o decoder.so

      - uses: actions/checkout@v7
        if: github.event_name == 'pull_request'
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: previous

      - name: Build your tool as it is on the base branch
        if: github.event_name == 'pull_request'
        run: cc -shared -fPIC -I"$RUNNER_TEMP/wavefuzz/include/wavefuzz" previous/decoder.c -o previous/decoder.so

      - uses: actions/cache/restore@v6
        with:
          path: wavefuzz-out/corpus
          key: wavefuzz-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: wavefuzz-corpus-

      # Exit 1 is left to the report, which fails on new findings alone.
      - name: Sweep, and replay the last night's corpus
        if: github.event_name == 'pull_request'
        run: |
          read -ra options <<<"$OPTIONS"
          options+=(--subject "$SUBJECT" --previous "$PREVIOUS" --baseline "$BASELINE")
          wavefuzz sweep --cpu "$CPUS" --depth broad "${options[@]}" --out "$RUNNER_TEMP/runs/sweep" || (($? == 1))
          if compgen -G 'wavefuzz-out/corpus/*/*' >/dev/null; then
            wavefuzz replay wavefuzz-out/corpus "${options[@]}" --out "$RUNNER_TEMP/runs/corpus" || (($? == 1))
          fi
          wavefuzz merge --out wavefuzz-out "$RUNNER_TEMP"/runs/* || (($? == 1))

      - name: Fuzz
        if: github.event_name != 'pull_request'
        run: |
          read -ra options <<<"$OPTIONS"
          wavefuzz fuzz --subject "$SUBJECT" --baseline "$BASELINE" --out wavefuzz-out "${options[@]}" \
            --cpu "$CPUS" --time "$FUZZ_SECONDS" || (($? == 1))

      - uses: actions/cache/save@v6
        if: github.event_name != 'pull_request'
        with:
          path: wavefuzz-out/corpus
          key: wavefuzz-corpus-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Report
        run: |
          wavefuzz report wavefuzz-out --format markdown >>"$GITHUB_STEP_SUMMARY"
          wavefuzz report wavefuzz-out --format junit --baseline "$BASELINE" >wavefuzz-out/junit.xml

      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: wavefuzz-out
          path: |
            wavefuzz-out
            !wavefuzz-out/corpus
