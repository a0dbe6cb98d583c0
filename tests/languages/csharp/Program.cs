using System;
using Playcall.Benchmarks;
using Playcall.Tests;

// One assembly holds every program, since each project costs the tests a run of the compiler.
await (args[0] switch
{
    "driver" => Driver.RunAsync(),
    "npcs" => Game.RunAsync(args[1..]),
    "allocations" => Allocations.RunAsync(args[1]),
    "api" => Api.RunAsync(args[1], args[2]),
    "unity-chain" => UnityChain.RunAsync(args[1], args[2..]),
    _ => throw new ArgumentException($"there is no program {args[0]}"),
});
