"""The installed product and its packages, away from where they were built."""
import os
import re
import shlex

from product import ProductTest
from support import BUILD, ISAS, ROOT, main

CLIENT = r"""
#include <isa/isa.h>
#include <isa/source/source.h>
#include <stdio.h>

int main(void) {
  static char text[WF_MAX_TEXT];
  wf_target target;
  wf_source_error fault;
  wf_unit unit;
  uint8_t *code;
  size_t size;
  if (!wf_target_open(&target, "gfx900", "-", &fault.error) ||
      !wf_assemble_source(&target, "s_nop 1+2\n", 10, &(wf_source_options){0}, &code, &size, &fault) ||
      wf_decode(&target, code, size, &unit) != WF_VALID)
    return 1;
  wf_print(&unit, text);
  printf("%02x%02x%02x%02x %s\n", code[0], code[1], code[2], code[3], text);
}
"""
CLIENT_PRINTS = "030080bf s_nop 3\n"


class InstallTest(ProductTest):
    def version(self):
        return self.wavefuzz("--version").stdout.split()[1]

    def commands(self):
        """Each command with its help."""
        names = re.findall(r"^  (\S+)", self.wavefuzz("--help").stdout, re.M)
        self.assertIn("merge", names)
        return {name: self.wavefuzz(name, "--help").stdout for name in names}


class Program(InstallTest):
    def test_each_engine_runs_for_an_ordinary_user_without_the_checkout(self):
        prefix = self.install("moved here,to;this:place")
        (self.dir / "link").symlink_to(prefix / "bin/wavefuzz")
        for engine in "libfuzzer", "afl":
            with self.subTest(engine):
                trace = self.run_apart("./link", "fuzz", "--cpu", "gfx600", "--engine", engine, "--seed", 1, "--cases", 12000, "--out", engine)
                self.assertIn(f"{prefix}/share/wavefuzz/recorded/gfx600.tsv.zst>", trace)
                self.assertEqual(engine == "afl", f"{prefix}/libexec/wavefuzz/wavefuzz-mutator-afl.so>" in trace)
                for counter in "recorded", "byte_inputs", "text_inputs":
                    self.assertGreater(self.summary(engine)[counter], 0, counter)
                self.assertTrue((self.dir / engine / "report.html").exists())

    def test_no_file_names_where_it_was_built_or_installed(self):
        if "CMAKE_BUILD_TYPE:STRING=Release" not in (BUILD / "CMakeCache.txt").read_text():
            self.skipTest("debugging information names the sources")
        for path in self.install().rglob("*"):
            self.assertFalse(path.is_symlink(), path)
            content = path.read_bytes() if path.is_file() else b""
            for place in ROOT, BUILD, self.dir:
                whole_path = re.escape(bytes(place)) + rb"(?<![\w.]" + re.escape(bytes(place)) + rb")[/\0]"
                self.assertIsNone(re.search(whole_path, content), path)
            if content.startswith(b"\x7fELF"):
                self.assertNotRegex(self.run_program("readelf", "-d", path).stdout, "RPATH|RUNPATH")

    def test_the_packages_hold_what_is_installed(self):
        def files(top):
            return {path.relative_to(top): (path.stat().st_mode, path.stat().st_size) for path in top.rglob("*") if path.is_file()}
        expected = files(self.install())
        self.run_program("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.dir,
                         "-G", "DEB;TZST", "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none", umask=0o022)  # gzip is slow
        (deb,), (tarball,) = self.dir.glob(f"wavefuzz_{self.version()}_*.deb"), self.dir.glob("wavefuzz-*.tar.zst")
        self.run_program("dpkg-deb", "-x", deb, "deb")
        self.run_program("tar", "xpf", tarball)
        for prefix in self.dir / "deb/usr", self.dir / tarball.name.removesuffix(".tar.zst"):
            self.assertEqual(files(prefix), expected)
            self.run_apart(prefix / "bin/wavefuzz", "replay", "--cpu", "gfx900", "--text", "s_endpgm")
        self.assertRegex(self.run_program("dpkg-deb", "-f", deb, "Depends").stdout, "libelf.*libjansson.*libxxhash.*libzstd")


class Library(InstallTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.install()
        self.write("client.c", CLIENT)

    def test_pkg_config_finds_it(self):
        environment = dict(os.environ, PKG_CONFIG_PATH=str(next(self.prefix.rglob("wavefuzz.pc")).parent))
        flags = self.run_program("pkg-config", "--cflags", "--libs", f"wavefuzz = {self.version()}", env=environment).stdout
        for compiler in "cc", "clang":
            self.run_program(compiler, "-std=c11", "-Wall", "-Werror", "client.c", *shlex.split(flags), "-o", "client")
            self.assertEqual(self.run_program("./client").stdout, CLIENT_PRINTS)

    def test_each_header_serves_cxx(self):
        headers = "".join(f"#include <{path.relative_to(self.prefix / 'include/wavefuzz')}>\n" for path in (self.prefix / "include").rglob("*.h"))
        self.write("client.cpp", headers + """
            int main() {
              wf_source_error error;
              wf_target target[WF_MAX_MODES];
              wf_descriptor_field field = {"", 0, 8, nullptr};
              uint8_t *code, bytes[WF_DESCRIPTOR_SIZE] = {7};
              size_t size;
              wf_gpu_modes(wf_gpu_at(0), target);
              return !wf_assemble_source(target, "", 0, nullptr, &code, &size, &error) || wf_has_vgpr_msbs(target) ||
                     !wf_relocation_at(1) || wf_descriptor_get(bytes, &field) != 7;
            }""")
        self.run_program("clang++", "-Wall", "-Werror", "client.cpp", f"-I{self.prefix}/include/wavefuzz", next(self.prefix.rglob("lib*.a")), "-o", "client")
        self.run_program("./client")

    def test_cmake_finds_it_and_the_header_for_plugins(self):
        self.write("CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.20)
            project(client C)
            find_package(wavefuzz {self.version()} REQUIRED)
            add_executable(client client.c)
            target_link_libraries(client PRIVATE wavefuzz::isa)
            add_library(example MODULE {self.prefix}/share/doc/wavefuzz/docs/examples/plugin.c)
            target_link_libraries(example PRIVATE wavefuzz::plugin)
            """)
        self.run_program("cmake", "-B", "b", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.run_program("cmake", "--build", "b")
        self.assertEqual(self.run_program("b/client").stdout, CLIENT_PRINTS)
        self.run_apart(self.prefix / "bin/wavefuzz", "replay", "--subject", "plugin:b/libexample.so", "--cpu", "gfx900",
                       "--hex", "08ff00bf34120000", status=1)


class Help(InstallTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.install()

    def test_the_man_page_has_all_of_the_help(self):
        shown = self.run_program("man", "--warnings", "-M", self.prefix / "share/man", "wavefuzz",
                                 env={"PATH": "/usr/bin:/bin", "MANWIDTH": "400", "LC_ALL": "C.UTF-8"})
        self.assertEqual(shown.stderr, "")
        for text in self.commands().values():
            self.assertIn(" ".join(text.split()[1:]), " ".join(shown.stdout.split()))

    def complete(self, *words):
        script = """source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); read -ra how < <(complete -p wavefuzz)
                    "${how[-2]}" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        done = self.run_program("bash", "-c", script, self.prefix / "share/bash-completion/completions/wavefuzz", "wavefuzz", *words,
                                env={"PATH": f"{self.prefix}/bin:/usr/bin:/bin"})
        self.assertEqual(done.stderr, "")
        return set(done.stdout.split())

    def test_bash_completes_every_command_and_option(self):
        commands = self.commands()
        self.assertEqual(self.complete(""), {*commands, "--help", "--version"})
        for name, text in commands.items():
            self.assertEqual(self.complete(name, "-"), {*re.findall(r"^  (-\S+)", text, re.M), "--help"})
        self.assertEqual(self.complete("fuzz", "--eng"), {"--engine"})
        self.assertEqual(self.complete("fuzz", "--cpu", ""), set(ISAS))
        self.assertEqual(self.complete("fuzz", "--cpu", "=", "gfx900,cay"), {"gfx900,cayman"})
        self.assertEqual(self.complete("replay", ""), set())

    def test_bash_offers_the_values_that_the_help_names(self):
        filler = {"the", "default", "or", "with", "fewer", "aids", "for", "report", "diff", "also", "and"}
        for command, option in ("fuzz", "--engine"), ("fuzz", "--search"), ("report", "--format"):
            described = re.search(f"^  {option} NAME (.*)", self.wavefuzz(command, "--help").stdout, re.M)[1]
            self.assertEqual(self.complete(command, option, ""), set(re.findall(r"[\w-]+", described)) - filler)


main()
