// The C# wrapper, as a game's programmer meets it. Run it from the repository's root.

using System;
using System.IO;
using System.Linq;
using Houserules;

static class Games
{
    static void Has(string text, string wanted)
    {
        if (!text.Contains(wanted)) throw new Exception($"wanted {wanted}, got {text}");
    }

    static string Refusal(Action call)
    {
        try { call(); } catch (RulesException error) { return error.Message; }
        return "no error";
    }

    static void Main()
    {
        using (var greet = Rules.Compile("input name: Text\nresult \"¡{name}!\""))
        {
            Has(greet.Run("\"다트 🎯\""), "¡다트 🎯!");
            Has(greet.Explain("\"a\""), "\"steps\":[]");
            Has(greet.Describe(), "\"name\":\"name\"");
        }
        Has(Refusal(() => Rules.Compile("result nothing")), "unknown-name");

        using (var rules = Rules.Load("rules/tictactoe.rules"))
        using (var game = rules.Start())
        {
            Has(game.Rule + game.Player + game.Asks + game.Warnings + game.Moves, "\"mark\"\"X\"null[][{\"cell\":0}");
            foreach (var cell in new[] { "0", "3", "1", "4" }) game.Play(cell);
            Has(game.Steps, "board[4]");
            Has(Refusal(() => game.Play("4")), "board[cell] == none");
            Has(game.Advice(), "[{\"move\":{\"cell\":2},\"value\":1}");
            // This one is left to the collector.
            var copy = game.Copy();
            copy.PlayNth(0);
            Has($"{copy.Over} {copy.Result} {game.Over} {game.View()}", "True 1 False \"X X .");
            Has(rules.Resume(game.Save()).Save(), game.Save());
        }

        foreach (var path in Directory.GetFiles("tests/saves", "*.json"))
        {
            var rest = File.ReadAllLines(Path.ChangeExtension(path, "rest"));
            var game = Rules.Load(Path.ChangeExtension(path, "rules")).Resume(File.ReadAllText(path));
            GC.Collect();
            GC.WaitForPendingFinalizers();
            foreach (var move in rest.Take(rest.Length - 1)) game.Play(move);
            Has(game.Result, rest.Last());
        }
    }
}
