using System;
using System.Reflection;
using System.Security.Cryptography.X509Certificates;
using System.Threading.Tasks;

namespace Playcall.Tests
{
    /// <summary>
    /// Prints whether each authority is found to have signed a server's certificates, when they are presented as Unity
    /// presents them. No handshake on .NET does that, so this calls the client's check itself.
    /// </summary>
    internal static class UnityChain
    {
        public static Task RunAsync(string serverFile, string[] authorityFiles)
        {
            var sent = Read(serverFile);
            using var presented = new X509Chain();
            presented.ChainPolicy.RevocationMode = X509RevocationMode.NoCheck;
            presented.ChainPolicy.ExtraStore.AddRange(sent);
            presented.Build(sent[0]);
            presented.ChainPolicy.ExtraStore.Clear();

            var isSignedBy = typeof(Client).Assembly.GetType("Playcall.Transport.Dialer")!
                .GetMethod("IsSignedBy", BindingFlags.NonPublic | BindingFlags.Static)!;
            foreach (var file in authorityFiles)
            {
                Console.WriteLine(isSignedBy.Invoke(null, new object[] { Read(file), sent[0], presented }));
            }
            return Task.CompletedTask;
        }

        private static X509Certificate2Collection Read(string file)
        {
            var certificates = new X509Certificate2Collection();
            certificates.ImportFromPemFile(file);
            return certificates;
        }
    }
}
