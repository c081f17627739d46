// houserules for C#. Copy this file into a Unity or Godot project, beside the library that `bindings/c/build` makes.
//
// Inputs, options, moves and answers are JSON text, as houserules.h describes them, so any JSON library will do.

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Houserules
{
    /// <summary>A call failed, and changed nothing. The message is the error's JSON.</summary>
    public sealed class RulesException : Exception
    {
        internal RulesException(string json) : base(json) { }
    }

    /// <summary>A compiled script. Threads can share it.</summary>
    public sealed class Rules : SafeHandle
    {
        public Rules() : base(IntPtr.Zero, true) { }

        public static Rules Compile(string source, string options = null) =>
            Native.Checked(Native.houserules_compile(Native.Utf8(source), Native.Utf8(options), out var error), error);

        public static Rules Load(string path, string options = null) =>
            Native.Checked(Native.houserules_load(Native.Utf8(path), Native.Utf8(options), out var error), error);

        public string Describe() => Native.Text(Native.houserules_describe(this, out var error), error);

        public string Run(string input = null, string options = null) =>
            Native.Text(Native.houserules_run(this, Native.Utf8(input), Native.Utf8(options), out var error), error);

        public string Explain(string input = null, string options = null) =>
            Native.Text(Native.houserules_explain(this, Native.Utf8(input), Native.Utf8(options), out var error), error);

        public Game Start(string input = null, string options = null) =>
            Native.Checked(Native.houserules_start(this, Native.Utf8(input), Native.Utf8(options), out var error), error);

        public Game Resume(string save, string options = null) =>
            Native.Checked(Native.houserules_resume(this, Native.Utf8(save), Native.Utf8(options), out var error), error);

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.houserules_free_rules(handle);
            return true;
        }
    }

    /// <summary>A live game, paused at a `choose` or `ask`, or over. It is for one thread at a time.</summary>
    public sealed class Game : SafeHandle
    {
        public Game() : base(IntPtr.Zero, true) { }

        /// <summary>The name of the rule that waits for a move, or null once the game is over.</summary>
        public string Rule => Native.Text(Native.houserules_game_rule(this, out var error), error);

        /// <summary>Whose move it is, or null if the rule has no `by`.</summary>
        public string Player => Native.Text(Native.houserules_game_player(this, out var error), error);

        /// <summary>The legal moves of a `choose`. An `ask` lists none.</summary>
        public string Moves => Native.Text(Native.houserules_game_moves(this, out var error), error);

        /// <summary>The type that an `ask` waits for, or null.</summary>
        public string Asks => Native.Text(Native.houserules_game_asks(this, out var error), error);

        /// <summary>What fired since the last move, or since the start.</summary>
        public string Steps => Native.Text(Native.houserules_game_steps(this, out var error), error);

        /// <summary>The script's result, or null until the game is over.</summary>
        public string Result => Native.Text(Native.houserules_game_result(this, out var error), error);

        /// <summary>What was doubtful in the input.</summary>
        public string Warnings => Native.Text(Native.houserules_game_warnings(this, out var error), error);

        public bool Over => Native.houserules_game_over(this);

        public string View(string player = null) =>
            Native.Text(Native.houserules_game_view(this, Native.Utf8(player), out var error), error);

        public void Play(string move) =>
            Native.Checked(Native.houserules_game_play(this, Native.Utf8(move), out var error), error);

        public void PlayNth(uint index) =>
            Native.Checked(Native.houserules_game_play_nth(this, (UIntPtr)index, out var error), error);

        public string Save() => Native.Text(Native.houserules_game_save(this, out var error), error);

        public string Advice() => Native.Text(Native.houserules_game_advice(this, out var error), error);

        public Game Copy() => Native.houserules_game_copy(this);

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.houserules_free_game(handle);
            return true;
        }
    }

    static class Native
    {
        const string Library = "houserules_c";

        internal static byte[] Utf8(string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("the text holds a zero character");
            return Encoding.UTF8.GetBytes(text + "\0");
        }

        internal static T Checked<T>(T answer, IntPtr error)
        {
            if (error != IntPtr.Zero) throw new RulesException(Take(error));
            return answer;
        }

        internal static string Text(IntPtr answer, IntPtr error) => Take(Checked(answer, error));

        static string Take(IntPtr text)
        {
            var length = 0;
            while (Marshal.ReadByte(text, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            houserules_free_text(text);
            return Encoding.UTF8.GetString(bytes);
        }

        [DllImport(Library)] internal static extern Rules houserules_compile(byte[] source, byte[] options, out IntPtr error);
        [DllImport(Library)] internal static extern Rules houserules_load(byte[] path, byte[] options, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_describe(Rules rules, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_run(Rules rules, byte[] input, byte[] options, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_explain(Rules rules, byte[] input, byte[] options, out IntPtr error);
        [DllImport(Library)] internal static extern Game houserules_start(Rules rules, byte[] input, byte[] options, out IntPtr error);
        [DllImport(Library)] internal static extern Game houserules_resume(Rules rules, byte[] save, byte[] options, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_game_rule(Game game, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_game_player(Game game, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_game_moves(Game game, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_game_asks(Game game, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_game_steps(Game game, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_game_result(Game game, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_game_warnings(Game game, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_game_save(Game game, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_game_advice(Game game, out IntPtr error);
        [DllImport(Library)] internal static extern IntPtr houserules_game_view(Game game, byte[] player, out IntPtr error);
        [DllImport(Library)] internal static extern Game houserules_game_copy(Game game);
        [DllImport(Library)] internal static extern void houserules_free_rules(IntPtr rules);
        [DllImport(Library)] internal static extern void houserules_free_game(IntPtr game);
        [DllImport(Library)] internal static extern void houserules_free_text(IntPtr text);
        [DllImport(Library)] [return: MarshalAs(UnmanagedType.I1)]
        internal static extern bool houserules_game_over(Game game);
        [DllImport(Library)] [return: MarshalAs(UnmanagedType.I1)]
        internal static extern bool houserules_game_play(Game game, byte[] move, out IntPtr error);
        [DllImport(Library)] [return: MarshalAs(UnmanagedType.I1)]
        internal static extern bool houserules_game_play_nth(Game game, UIntPtr index, out IntPtr error);
    }
}
