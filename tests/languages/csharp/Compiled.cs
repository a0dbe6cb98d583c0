using System;
using System.Reflection;
using Arrays = System.Collections.Generic.IReadOnlyDictionary<string, System.Array>;

namespace Playcall.Tests
{
    /// <summary>Finds policies that were compiled after these programs. A game would name the class instead.</summary>
    internal static class Compiled
    {
        public static Client Load(string assembly, string name) => Client.Load(name, Find(assembly, name));

        public static LocalPolicy Find(string assembly, string name)
        {
            var type = Assembly.LoadFrom(assembly).GetType(name, throwOnError: true, ignoreCase: true)!;
            return ((byte[], string, Func<Arrays, Arrays>))type.GetProperty("Policy")!.GetValue(null)!;
        }
    }
}
