PackageLoader fileInPackage: 'Sockets'!
