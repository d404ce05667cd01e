//! How long libtorch's threads spin, as OpenMP itself reports it.

use crate::folder::Folder;

#[test]
fn threads_spin_briefly_unless_the_user_says_otherwise() {
    let folder = Folder::new();
    let cases = [
        (None, "3000"),
        (Some(("GOMP_SPINCOUNT", "7")), "7"),
        (Some(("OMP_WAIT_POLICY", "passive")), "0"),
    ];
    for (setting, spins) in cases {
        let mut command = folder.command("--version");
        command.env_remove("GOMP_SPINCOUNT").env_remove("OMP_WAIT_POLICY");
        let output = command.env("OMP_DISPLAY_ENV", "verbose").envs(setting).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        // Only once, so the restart came before libtorch's start-up.
        let reports = Vec::from_iter(said.lines().filter(|line| line.contains("GOMP_SPINCOUNT")));
        assert_eq!(reports, [format!("  GOMP_SPINCOUNT = '{spins}'")]);
        assert!(output.stdout.starts_with(b"intent "));
    }
}
