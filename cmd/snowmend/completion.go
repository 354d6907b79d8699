package main

func init() {
	commands["completion"] = command{help: "Print the lines that make a shell complete commands and flags.", grammar: &completionCommand{}, standalone: true}
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `Add one of these to your shell's start-up file:

	source <(snowmend completion bash)
	source <(snowmend completion zsh)
	snowmend completion fish | source`
}

// The shell runs snowmend with the line so far in COMP_LINE, and offers files where it prints nothing.
var completionScripts = map[string]string{
	"bash": "complete -o default -C snowmend snowmend\n",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C snowmend snowmend\n",
	"fish": "complete -c snowmend -a '(COMP_LINE=(commandline -cp) snowmend)'\n",
}

func (c *completionCommand) Run(a *app) error {
	script := completionScripts[c.Shell]
	return a.PrintResult(map[string]string{"script": script}, func() { a.Printf("%s", script) })
}
